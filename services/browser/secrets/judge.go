package secrets

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// A promise is what the name of a header, parameter or field says of its value.
type promise int

const (
	nothing promise = iota
	// perhaps: the name is also used for ordinary things, so the value's form decides.
	perhaps
	surely
)

// promiseOf goes by a name's last word: "access_token" holds a token, and "token_type" does not.
func promiseOf(name string) promise {
	rest, word := lastWord(name)
	switch word {
	case "confirm", "confirmation", "repeat", "again", "hash", "value":
		rest, word = lastWord(rest)
	}
	endsIn := func(ends ...string) bool {
		return slices.ContainsFunc(ends, func(end string) bool { return strings.HasSuffix(word, end) })
	}
	found := nothing
	switch word {
	case "pw", "pwd", "pin", "otp", "totp", "cvc", "cvv", "csc", "jwt", "cookie", "authorization", "credential", "credentials":
		return surely
	case "pass", "auth", "sid", "sig", "signature", "code", "ticket", "bearer", "csrf", "xsrf":
		found = perhaps
	case "id", "number":
	default:
		if endsIn("password", "passwd", "passphrase", "passcode", "secret", "token", "apikey", "cardnumber") {
			found = surely
		} else if endsIn("key", "session", "sessionid", "sessid") {
			found = perhaps
		} else {
			return nothing
		}
	}
	_, before := lastWord(rest)
	switch before + " " + word {
	case "api key", "access key", "secret key", "private key", "auth key", "card number", "security code", "user pass":
		return surely
	case "session id", "auth code", "authorization code":
		return perhaps
	case "page token", "next token", "continuation token", "public key", "cache key", "idempotency key", "surrogate key", "websocket key":
		return nothing
	}
	if word == "code" && before != "" { // of a product, a country, an error
		return nothing
	}
	return found
}

// lastWord splits a name in snake, kebab or camel case. The word is in lower case.
func lastWord(name string) (rest, word string) {
	end := len(name)
	for end > 0 && !isLetter(name[end-1]) {
		end--
	}
	start := end
	for start > 0 && isLetter(name[start-1]) && (start == end || !isUpper(name[start]) || isUpper(name[start-1])) {
		start--
	}
	return name[:start], strings.ToLower(name[start:end])
}

func isUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }
func isLetter(c byte) bool { return isUpper(c &^ 0x20) }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isAlnum(c byte) bool  { return isLetter(c) || isDigit(c) }

// standsForNone reports whether a value is what programs write where they have no secret, or is a mask already.
func standsForNone(value string) bool {
	switch strings.ToLower(value) {
	case "", "undefined", "null", "none", "nil", "true", "false", "deleted", "required", "missing", "invalid", "expired", "incorrect",
		"same-origin", "include", "omit":
		return true
	}
	value = strings.TrimPrefix(value, `\`)
	return strings.HasPrefix(value, "[masked") || strings.HasPrefix(value, "[secret") || strings.HasPrefix(value, "[object")
}

var (
	uuid = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}`) })
	// A date, a number, a version, a size or an email address.
	everyday = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:[\dTZx]{1,14}(?:[-+:./,][\dTZ]{1,9})*|\d{8}T\d{6}Z?|[\w.+-]+@[\w-]+(?:\.[\w-]+)+)$`)
	})
	address = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:https?://|/(?:[a-z_.-]*\d{0,4}|[A-Z][a-z]+)(?:[/?#]|$))`)
	})
)

// random reports whether some part of a value looks made by a machine, unlike words, names, numbers and dates.
func random(value string) bool {
	for run := range strings.FieldsFuncSeq(value, func(r rune) bool { return r > unicode.MaxASCII || !isAlnum(byte(r)) }) {
		if len(run) < 6 {
			continue
		}
		var switches, humps int
		for i := 1; i < len(run); i++ {
			if isDigit(run[i]) != isDigit(run[i-1]) {
				switches++
			} else if isUpper(run[i]) && !isUpper(run[i-1]) {
				humps++
			}
		}
		switch {
		case switches >= 2 && strings.Trim(run, "0123456789TZx") != "",
			len(run) >= 12 && 5*(humps+switches) > len(run),
			len(run) >= 15 && strings.Trim(run, "0123456789abcdefABCDEF") == "",
			len(run) >= 24 && (humps == 0 || switches > 0):
			return true
		}
	}
	return len(value) >= 36 && uuid().MatchString(value)
}

// credential reports whether a value that travels under a name can be told from ordinary text wherever it stands.
func credential(value string, named promise) bool {
	if len(value) < gram || strings.ContainsFunc(value, notASCII) || standsForNone(value) || everyday().MatchString(value) || address().MatchString(value) {
		return false
	}
	if named != surely {
		return len(value) >= 10 && random(value)
	}
	return random(value) || (!strings.Contains(value, " ") && (strings.ContainsAny(value, "0123456789") || len(value) >= 15))
}

// strong reports whether a password is too long or too mixed to turn up by chance.
func strong(password string) bool {
	size := len(fold(nil, password, nil))
	return size >= 15 || (size >= gram && (mixed(password) || random(password)))
}

// mixed reports whether a text has three kinds of character. A capital at its start does not count.
func mixed(text string) bool {
	kinds := map[string]bool{}
	for i, r := range text {
		switch {
		case unicode.IsDigit(r):
			kinds["digit"] = true
		case unicode.IsUpper(r) && i > 0:
			kinds["capital"] = true
		case unicode.IsLetter(r):
			kinds["letter"] = true
		case r != ' ':
			kinds["sign"] = true
		}
	}
	return len(kinds) >= 3
}

func allDigits(text string) bool { return strings.Trim(text, "0123456789") == "" }

func notASCII(r rune) bool { return r > unicode.MaxASCII }
