// Package secrets hides passwords, configured secrets, cookies and credentials in text that leaves the browser stage.
package secrets

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/segmentio/encoding/json"

	"github.com/pagesift/pagesift/internal/snapshot"
	"github.com/pagesift/pagesift/services/browser/axtree"
)

// Mask stands in for a hidden value.
const Mask = "[masked]"

const (
	// shortest is the length from which a value is hidden wherever it stands. Shorter ones would hit ordinary words.
	shortest = 6
	// mostOfAKind bounds what a page can make us remember. Cookies cannot push out passwords.
	mostOfAKind = 2000
	longest     = 8192
)

// Masker remembers one session's secret values. It is safe for concurrent use.
type Masker struct {
	named map[string]string

	mu                     sync.Mutex
	passwords, credentials recent
	current                *masks // nil once a value has been added
}

// masks is what a masker knows at one moment. A replacer with nothing to replace is nil.
type masks struct {
	anywhere, asValue *strings.Replacer
	ends              func() ends
}

// New returns a masker that knows the configured secrets, by name.
func New(named map[string]string) *Masker { return &Masker{named: named} }

// Reveal returns the value of the secret that text names, or else text.
func (m *Masker) Reveal(text string) string {
	if value, ok := m.named[text]; ok {
		return value
	}
	return text
}

// AddPassword remembers what a password field holds.
func (m *Masker) AddPassword(value string) { m.add(&m.passwords, value) }

// AddURL remembers the password of a URL like https://user:password@host.
func (m *Masker) AddURL(rawURL string) {
	if !strings.Contains(rawURL, "@") {
		return
	}
	if address, err := url.Parse(rawURL); err == nil {
		password, _ := address.User.Password()
		m.add(&m.credentials, password)
	}
}

// AddHeader remembers the credentials in a header, if it is of a kind that has any.
func (m *Masker) AddHeader(name, value string) {
	switch strings.ToLower(name) {
	case "cookie":
		for pair := range strings.SplitSeq(value, ";") {
			m.AddCookie(pair)
		}
	case "set-cookie":
		for line := range strings.Lines(value) {
			pair, _, _ := strings.Cut(line, ";")
			m.AddCookie(pair)
		}
	case "authorization", "proxy-authorization":
		m.add(&m.credentials, value[strings.IndexByte(value, ' ')+1:])
	}
}

// AddCookie remembers "name=value". A plain word or number, such as "accepted", is hidden only beside its name.
func (m *Masker) AddCookie(pair string) {
	pair = strings.TrimSpace(pair)
	_, value, _ := strings.Cut(pair, "=")
	plain := !strings.ContainsFunc(value, unicode.IsLetter) || !strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) })
	switch {
	case len(value) < shortest:
	case plain && len(value) < 16:
		m.add(&m.credentials, pair)
	default:
		m.add(&m.credentials, value)
	}
}

// Header returns a header's value as it may be shown.
func Header(name, value string) string {
	if slices.Contains([]string{"cookie", "set-cookie", "authorization", "proxy-authorization"}, strings.ToLower(name)) {
		return Mask
	}
	return value
}

func (m *Masker) add(kind *recent, value string) {
	if value == "" || len(value) > longest {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if kind.add(value) {
		m.current = nil
	}
}

// Text hides the secrets in text, in their plain and encoded forms, and what a cut has left of them.
func (m *Masker) Text(text string) string {
	known := m.masks()
	if known.anywhere == nil || len(text) < shortest {
		return text
	}
	if strings.Contains(text, snapshot.Ellipsis) {
		text = known.ends().mask(text)
	}
	return known.anywhere.Replace(text)
}

// Data is Text for URLs, bodies and JSON, where a short secret is hidden too if it is a whole value.
func (m *Masker) Data(text string) string {
	if asValue := m.masks().asValue; asValue != nil {
		text = asValue.Replace("\x00" + text + "\x00")
		text = strings.TrimSuffix(strings.TrimPrefix(text, "\x00"), "\x00")
	}
	return m.Text(text)
}

// Empty reports whether there is nothing to hide.
func (m *Masker) Empty() bool {
	known := m.masks()
	return known.anywhere == nil && known.asValue == nil
}

func (m *Masker) masks() *masks {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.current == nil {
		m.rebuild()
	}
	return m.current
}

func (m *Masker) rebuild() {
	long, short := map[string]string{}, map[string]string{}
	add := func(value, mask string) {
		if utf8.RuneCountInString(value) >= shortest {
			// Snapshots show text as text-transform does.
			recased := []string{strings.ToUpper(value), strings.ToLower(value), axtree.Capitalized(value)}
			for _, form := range append(append(forms(value), recased...), base64.RawStdEncoding.EncodeToString([]byte(value))) {
				long[form] = mask
			}
			return
		}
		for _, form := range forms(value) {
			for _, around := range [][2]string{{`"`, `"`}, {"=", "&"}, {":", "@"}, {"=", "\x00"}, {"=", "\n"}, {"\x00", "\x00"}, {"\n", "\r"}} {
				short[around[0]+form+around[1]] = around[0] + mask + around[1]
			}
		}
	}
	for _, value := range slices.Concat(m.credentials.order, m.passwords.order) {
		add(value, Mask)
	}
	for name, value := range m.named {
		if value != "" {
			add(value, "[secret "+name+"]")
		}
	}
	m.current = &masks{longestFirst(long), longestFirst(short), sync.OnceValue(func() ends { return endsOf(long) })}
}

// forms returns a value as it is, and as forms, URLs, HTML and JSON encode it.
func forms(value string) []string {
	query := url.QueryEscape(value)
	form := strings.NewReplacer("%2A", "*", "~", "%7E").Replace(query)
	component := strings.NewReplacer("+", "%20", "%21", "!", "%27", "'", "%28", "(", "%29", ")", "%2A", "*").Replace(query)
	markup := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(value)
	all := []string{
		value, query, form, component, strings.ReplaceAll(component, "'", "%27"), url.PathEscape(value),
		markup, strings.ReplaceAll(markup, `"`, "&quot;"), inJSON(value), inJSON(inJSON(value)), inJSON(markup),
		url.QueryEscape(component), url.UserPassword("", value).String()[1:],
		asciiJSON(value), inJSON(asciiJSON(value)), strings.ReplaceAll(asciiJSON(value), "/", `\/`),
	}
	if decoded, err := url.PathUnescape(value); err == nil && len(decoded) >= shortest {
		all = append(all, decoded)
	}
	if folded := strings.Join(strings.Fields(value), " "); len(folded) >= shortest {
		all = append(all, folded)
	}
	return all
}

func longestFirst(masks map[string]string) *strings.Replacer {
	if len(masks) == 0 {
		return nil
	}
	var pairs []string
	for _, form := range slices.SortedFunc(maps.Keys(masks), func(a, b string) int { return cmp.Compare(len(b), len(a)) }) {
		pairs = append(pairs, form, masks[form])
	}
	return strings.NewReplacer(pairs...)
}

// recent is a set that forgets its oldest value when full.
type recent struct {
	order []string
	has   map[string]bool
}

func (r *recent) add(value string) bool {
	if r.has[value] {
		return false
	}
	if r.has == nil {
		r.has = map[string]bool{}
	}
	if len(r.order) == mostOfAKind {
		delete(r.has, r.order[0])
		r.order = r.order[1:]
	}
	value = strings.Clone(value)
	r.order, r.has[value] = append(r.order, value), true
	return true
}

func inJSON(text string) string {
	quoted := json.AppendEscape(nil, text, 0)
	return string(quoted[1 : len(quoted)-1])
}

// asciiJSON escapes as servers in Python and PHP do.
func asciiJSON(text string) string {
	var escaped []byte
	for _, unit := range utf16.Encode([]rune(inJSON(text))) {
		if unit < utf8.RuneSelf {
			escaped = append(escaped, byte(unit))
		} else {
			escaped = fmt.Appendf(escaped, `\u%04x`, unit)
		}
	}
	return string(escaped)
}
