package secrets

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/pagesift/pagesift/internal/snapshot"
)

// check takes texts with what they must become. An empty result means that the text stays.
func check(t *testing.T, mask func(string) string, cases map[string]string) {
	t.Helper()
	for text, want := range cases {
		if got := mask(text); got != cmp.Or(want, text) {
			t.Errorf("%q became %q, want %q", text, got, cmp.Or(want, text))
		} else if again := mask(got); again != got {
			t.Errorf("%q became %q when masked again", got, again)
		}
	}
}

func TestStrongSecretsInEverySpelling(t *testing.T) {
	key := "sk-" + strings.Repeat("0123456789abcdef", 9)
	m := New(map[string]string{"KEY": key, "CARD": "4242424242424242", "MAIL": "ann.lee@example.com"})
	for _, password := range []string{"hunter2&/ é", "Salt&Pepper99", "Search4me!x", "-Straße_77+", "correct horse battery staple"} {
		m.AddPassword(password, nil)
	}
	check(t, m.Text, map[string]string{
		"a hunter2&/ é b":                  "a [masked] b",
		"?p=hunter2%26%2F+%C3%A9":          "?p=[masked]",
		"hunter2%2526%252F%2520%25C3%25A9": "[masked]",
		`"hunter2&\/ \u00e9"`:              `"[masked]"`,
		"HUNTER2&/ É":                      "[masked]",
		`Salt\u0026Pepper99`:               "[masked]",
		"Salt%5Cu0026amp%3BPepper99":       "[masked]",
		"Salt&#x26;Pepper99.":              "[masked].",
		"xSalt&Pepper99x":                  "x[masked]x",
		"Salt&Pepper9":                     "[masked]",
		"Salt and Pepper":                  "",
		"(-STRASSE_77+)":                   "([masked])",
		"Basic " + base64.StdEncoding.EncodeToString([]byte("ann:Salt&Pepper99")): "Basic [masked]",
		"4242 4242 4242 4242":            "[secret CARD]",
		"4242-4242-4242":                 "[secret CARD]",
		"ending in 4242":                 "",
		snapshot.Cut("Copy "+key, 60):    "Copy [secret KEY]…",
		key[:50] + "…" + key[100:] + "}": "[secret KEY]…[secret KEY]}",
		key[:22]:                         "[secret KEY]",
		"correct horse bat…":             "[masked]…",
		"a correct horse":                "",
		"Search…":                        "",
		"To Ann.Lee@example.com":         "To [secret MAIL]",
		"To bob.lee@example.com":         "",
	})
}

func TestWeakPasswords(t *testing.T) {
	m := New(map[string]string{"PW": "password"})
	page := slices.Values([]string{"Welcome to the Dragon Inn", "admin", "Order 91234567", "Code: 246810"})
	for _, password := range []string{"123456", "dragon", "admin", "notable", "246810", "4821", "737", "7", "s", "su", "sun", "sunn", "sunny"} {
		m.AddPassword(password, page)
	}
	m.AddPassword("123456", slices.Values([]string{"You typed 123456"}))
	check(t, m.Text, map[string]string{
		"You typed 123456.": "You typed [masked].", "123 456": "[masked]", "密码是123456": "密码是[masked]",
		"Order 91234567": "", "0.123456": "", "123456px": "",
		"YW5uOjEyMzQ1Ng==": "[masked]",
		"Dragon Inn":       "", "A dragon flies": "", "dragon": "[masked]", "You typed: dragon": "You typed: [masked]",
		"admin": "", "/admin/users": "",
		"not able": "", "NOTABLE": "[masked]",
		"Forgot password?": "", "Password": "",
		"Order 4821": "", "PIN: 4821": "PIN: [masked]", "Code: 246810": "", "Boeing 737 jets": "", "?c=737&n=7370": "?c=[masked]&n=7370", "?page=7": "",
		"sun": "",
	})
	check(t, m.Data, map[string]string{
		"user=admin&password=admin": "user=admin&password=[masked]",
		`"admin"`:                   `"[masked]"`,
		`<input type="password">`:   "",
	})
}

func TestCookies(t *testing.T) {
	for pair, secret := range map[string]bool{
		"sid=9f8e7d6c5b4a39281706f5e4d3c2b1a0": true, "i_like_tea=8c21d0a7f3b94e65": true, "id=sess10n-value": true,
		"PHPSESSID=abcdefghijklmnop": true, "u=123e4567-e89b-42d3-a456-426614174000": true, "session=letmein-2027": true,
		"k=/9x+Qm2LpA8sYd03HcZk41==": true, "in=ann%7C1799000000%7CQm9xT7vb2LpA8sYd03Hc": true,
		"tz=Europe/London": false, "tz=America%2FArgentina%2FBuenos_Aires": false, "user=ann.lee": false, "user=annlee1984": false,
		"back=%2Fuser%2Fsettings": false, "session_back=/p/123e4567-e89b-42d3-a456-426614174000": false,
		"seen=2027-01-04T13:30:00.000Z": false, "seen=20270104T133000Z": false, "time=1799000000000": false, "screen=1920x1080x24": false,
		"test=WP%20Cookie%20check": false, "theme=highContrastDarkMode": false, "auth=ann77@example.com": false, "token=undefined": false,
		`prefs={"sort":"name","view":"list"}`: false, "from=https://example.com/a1b2c3d4e5": false, "version=10.24.1.2027": false,
	} {
		m := New(nil)
		m.AddHeader("Set-Cookie", pair+"; Path=/")
		_, value, _ := strings.Cut(pair, "=")
		for _, text := range []string{value, unescape(value, nil)} {
			if got := m.Text("is " + text); (got == "is [masked]") != secret || (!secret && got != "is "+text) {
				t.Errorf("with the cookie %s, %q became %q", pair, text, got)
			}
		}
	}
}

func TestCredentialsAreKnownByWhereTheyTravel(t *testing.T) {
	m := New(nil)
	m.AddURL("https://me:s3cr%40t99@example.com/?api_key=u5678Wv4431Nb&city=Y0rk5hire99#access_token=h1234Tz9087Pk")
	m.AddHeader("Authorization", "Bearer undefined")
	m.AddHeader("Authorization", "Bearer token-771")
	m.AddHeader("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte("ann:open-sesame-4")))
	m.AddHeader("X-Api-Key", "demo_ZZ99YY88XX77")
	m.AddHeader("X-Request-Id", "7Hq2Lm9Xc4Vb")
	m.AddHeader("Cookie", "project=5b1f0c9e7a3d4e62; session=ann|Qm9xT7vb2LpA8sYd03Hc|5")
	m.AddBody(`{"refresh_token":"r3344Hq8812Lm","key":"row9a8b7c6d5","password":"パスワードを8文字で入力","token":"Authentifizierungscode"}`)
	check(t, m.Text, map[string]string{
		"s3cr@t99 s3cr%40t99":                       "[masked] [masked]",
		"u5678Wv4431Nb h1234Tz9087Pk r3344Hq8812Lm": "[masked] [masked] [masked]",
		"token-771 open-sesame-4 demo_ZZ99YY88XX77": "[masked] [masked] [masked]",
		"Qm9xT7vb2LpA8sYd03Hc":                      "[masked]",
		"Y0rk5hire99 7Hq2Lm9Xc4Vb row9a8b7c6d5 ann": "",
		"パスワードを8文字で入力 Authentifizierungscode":       "",
		"properties of undefined":                   "",
		"/projects/5b1f0c9e7a3d4e62":                "",
	})
}

func TestCredentialsAreKnownByNameAndForm(t *testing.T) {
	const jwt = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJhbm4ifQ.c2lnbmF0dXJl"
	m := New(nil)
	check(t, m.Data, map[string]string{
		"/a?api_key=abc&city=York#access_token=x1&token_type=bearer":                  "/a?api_key=[masked]&city=York#access_token=[masked]&token_type=bearer",
		"/in?next=%2Fcb%3Ftoken%3Dabc%26n%3D1":                                        "/in?next=%2Fcb%3Ftoken%3D[masked]%26n%3D1",
		"user%5Bpassword%5D=abc&log=ann&pwd=a%26b":                                    "user%5Bpassword%5D=[masked]&log=ann&pwd=[masked]",
		`{"clientSecret": "a\"b", "pin":4821, "note":"keep me"}`:                      `{"clientSecret": "[masked]", "pin":[masked], "note":"keep me"}`,
		`"{\"password\":\"abc\"}"`:                                                    `"{\"password\":\"[masked]\"}"`,
		`{"api_keys": ["Qm9xT7vb2LpA8s", "Zk41Qm9xT7vb"], "ids": ["Qm9xT7vb2LpA8t"]}`: `{"api_keys": ["[masked]", "[masked]"], "ids": ["Qm9xT7vb2LpA8t"]}`,
		`{"secret": {"value": "Qm9xT7vb2LpA8s"}, "tokens": ["the", "ferry"`:           `{"secret": {"value": "[masked]"}, "tokens": ["the", "ferry"`,
		`{token: "abc", n: 1}`:                                                        `{token: "[masked]", n: 1}`,
		`{"Authorization":"Bearer abc"}`:                                              `{"Authorization":"Bearer [masked]"}`,
		"form-data; name=\"password\"\r\n\r\nabc\r\n--":                               "form-data; name=\"password\"\r\n\r\n[masked]\r\n--",
		"https://me:abc@example.com:8080/a@b":                                         "https://me:[masked]@example.com:8080/a@b",
		"/cb?code=4Qm9xT7vb2LpA8s&key=AIzaSyD9x8Kq2":                                  "/cb?code=[masked]&key=[masked]",
		"sent Bearer Qm9xT7vb2LpA8s.":                                                 "sent Bearer [masked].",
		"got " + jwt + ".":                                                            "got [masked].",
		`{"key":"PROJ-123","max_tokens":100,"token":null,"pass":3}`:                   "",
		`{"password":"is too short","token":"expired"}`:                               "",
		"?code=500&sort_key=name&pageToken=Qm9xT7vb2LpA8s":                            "",
		"Unexpected token: identifier; let token=next()":                              "",
		`h(a1b2c3,{key:0,x1y2z3:f(1)}); fetch(u,{credentials:"same-origin"})`:         "",
		"f();a.needsCredentials=b.shouldRequestFilesystemCredentials":                 "",
		"retrying with token=Zk41Qm9xT7vb now":                                        "retrying with token=[masked] now",
		"http://localhost:3000/@ann":                                                  "",
	})
	check(t, m.Text, map[string]string{
		jwt: "[masked]",
		`{"access_token": "Qm9xT7vb2LpA8s"} /reset?token=Zk41Qm9xT7`: `{"access_token": "[masked]"} /reset?token=[masked]`,
		`curl /v1?api_key=YOUR_API_KEY -d '{"password": "example"}'`: "",
		"Booking key: A1B2C3D4E5F6":                                  "",
		"postgres://user:password@host":                              "",
	})
	for line, want := range map[string]string{
		"Cookie: a=b": Mask, "set-cookie: a=b": Mask, "X-Api-Key: abc": Mask, "X-CSRFToken: abc": Mask, "Authorization: Digest a=b": Mask,
		"Authorization: Bearer undefined": "", "Access-Control-Allow-Credentials: true": "", "WWW-Authenticate: Basic": "", "X-Sort-Key: name": "",
	} {
		if name, value, _ := strings.Cut(line, ": "); Header(name, value) != cmp.Or(want, value) {
			t.Errorf("%s is shown as %q", line, Header(name, value))
		}
	}
}

func token(seeded *rand.Rand) string {
	return fmt.Sprintf("%016x%016x", seeded.Uint64(), seeded.Uint64())
}

func TestRotationForgetsNothingThatIsInUse(t *testing.T) {
	seeded, m := rand.New(rand.NewPCG(1, 1)), New(nil)
	first, login := token(seeded), token(seeded)
	m.AddPassword("Salt&Pepper99", nil)
	m.AddCookie("sid=" + first)
	for i := range 60_000 {
		m.AddHeader("Cookie", "auth="+login+"; sid="+token(seeded))
		if i == 20_000 && m.Text(first) != Mask {
			t.Error("the first cookie is forgotten after 20,000 others")
		}
	}
	if got := m.Text(login + " Salt&Pepper99"); got != Mask+" "+Mask || len(m.strong.secrets) > 30_000 {
		t.Errorf("with %d secrets held, got %q", len(m.strong.secrets), got)
	}
}

func TestAnyPasswordUnderAnyEscapes(t *testing.T) {
	seeded, alphabet := rand.New(rand.NewPCG(2, 2)), []rune(`abnrtuxABF0259 %&\"'<>+-/=;#é密😀`)
	escapes := []func(string) string{
		url.QueryEscape, url.PathEscape, html.EscapeString,
		func(text string) string { quoted, _ := json.Marshal(text); return string(quoted[1 : len(quoted)-1]) },
	}
	for range 3000 {
		password := "Zq7"
		for range 6 + seeded.IntN(10) {
			password += string(alphabet[seeded.IntN(len(alphabet))])
		}
		password += "Wk8"
		m, text := New(nil), password
		m.AddPassword(password, nil)
		for range seeded.IntN(4) {
			text = escapes[seeded.IntN(len(escapes))](text)
		}
		if got := m.Text("( " + text + " )"); got != "( [masked] )" {
			t.Fatalf("%q, written %q, became %q", password, text, got)
		}
	}
}

func FuzzMask(f *testing.F) {
	f.Add("Salt&Pepper99", `{"token":"a\u00e9%C3%A9", "x":"?pwd=Salt%26Pepper99…"} eyJhbGciOiJIUzI1NiJ9.a.b`)
	f.Add("é", "form-data; name=\"pw\"\r\n\r\n%C3%A9 a://b:c@d")
	f.Fuzz(func(t *testing.T, password, text string) {
		m := New(nil)
		m.AddPassword(password, nil)
		m.AddURL(text)
		m.AddHeader("Cookie", text)
		if got := m.Data(text + password); utf8.ValidString(text) && utf8.ValidString(password) && !utf8.ValidString(got) {
			t.Errorf("%q became %q", text+password, got)
		}
	})
}
