// Package secrets hides passwords, configured secrets and credentials in text that leaves the browser stage.
//
// A secret is either known, because it was configured, typed or seen on its way to a server, or given away by its form
// or by the name that it stands under. A strong one is masked wherever it stands, and a weak one only where it cannot
// be ordinary text.
package secrets

import (
	"cmp"
	"encoding/base64"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode/utf8"
)

// Mask stands in for a hidden value.
const Mask = "[masked]"

const (
	mostWeakPasswords = 64
	// mostLayers is how many layers of escapes are undone, as in JSON in JSON in a URL in a URL.
	mostLayers = 4
)

// Masker remembers one session's secrets. It is safe for concurrent use.
type Masker struct {
	named map[string]string

	used      atomic.Bool // something has been masked
	postponed postponed

	mu     sync.RWMutex
	strong index
	weak   []*weak // the configured ones, and then the others from the oldest
	fixed  int     // how many of those are configured
}

// New returns a masker that knows the configured secrets, by name.
func New(named map[string]string) *Masker {
	m := &Masker{named: named}
	for _, name := range slices.Sorted(maps.Keys(named)) {
		if value := named[name]; strong(value) {
			m.strong.add(value, labelOf(name), configured)
		} else if value != "" {
			m.weak = append(m.weak, newWeak(value, labelOf(name)))
		}
	}
	m.fixed = len(m.weak)
	return m
}

func labelOf(name string) string { return "[secret " + name + "]" }

// Reveal returns the value of the secret that text names, or else text.
func (m *Masker) Reveal(text string) string {
	if value, ok := m.named[text]; ok {
		return value
	}
	return text
}

// HoldsMask reports whether a text seems to have been copied from one that was masked.
func (m *Masker) HoldsMask(text string) bool {
	if !m.used.Load() {
		return false
	}
	text = unescape(text, nil)
	for name := range m.named {
		if strings.Contains(text, labelOf(name)) {
			return true
		}
	}
	return strings.Contains(text, Mask) || strings.Contains(text, "[masked, new]")
}

// AddPassword remembers what a password field holds. shown yields what the page showed before, and may be nil.
func (m *Masker) AddPassword(value string, shown iter.Seq[string]) {
	m.addTyped(value, Mask, shown)
}

// AddReformatted remembers what a field has made of the text that was typed into it, if that names a secret.
func (m *Masker) AddReformatted(name, held string) {
	value, ok := m.named[name]
	if !ok || held == value || len(held) > 2*len(value)+gram {
		return
	}
	// A field that refused the text holds something else.
	if value, kept := lettersAndDigits(value), lettersAndDigits(held); kept != "" && (strings.Contains(value, kept) || strings.Contains(kept, value)) {
		m.addTyped(held, labelOf(name), nil)
	}
}

func (m *Masker) addTyped(value, label string, shown iter.Seq[string]) {
	if value == "" || len(value) > longest {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	// What a field held one key ago was no password.
	_, size := utf8.DecodeLastRuneInString(value)
	if last := len(m.weak) - 1; last >= m.fixed && m.weak[last].value == value[:len(value)-size] {
		m.weak = m.weak[:last]
	}
	if strong(value) {
		m.strong.add(value, label, typed)
		return
	}
	i := slices.IndexFunc(m.weak, func(w *weak) bool { return w.value == value })
	if i < 0 {
		if len(m.weak)-m.fixed == mostWeakPasswords {
			m.weak = slices.Delete(m.weak, m.fixed, m.fixed+1)
		}
		i, m.weak = len(m.weak), append(m.weak, newWeak(value, label))
	}
	// Later the page may show it because it was typed.
	if w := m.weak[i]; !w.typed {
		w.typed = true
		w.narrow(shown)
	}
}

// AddURL remembers the credentials in a URL.
func (m *Masker) AddURL(url string) { m.addFields(url, perhaps) }

// AddBody remembers the credentials in a body. Many records have a "key", so only sure names count.
func (m *Masker) AddBody(body string) { m.addFields(body, surely) }

func (m *Masker) addFields(text string, least promise) {
	eachField(text, func(f field) {
		// A word may be a label, as in a file of translations.
		if value := text[f.start:f.end]; f.formal && f.named >= least && (strings.ContainsAny(value, "0123456789") || random(value)) {
			m.addCredential(value, f.named)
		}
	})
}

// AddHeader remembers the credentials in a header.
func (m *Masker) AddHeader(name, value string) {
	switch named := promiseOf(name); {
	case strings.EqualFold(name, "cookie"):
		for pair := range strings.SplitSeq(value, ";") {
			m.AddCookie(pair)
		}
	case strings.EqualFold(name, "set-cookie"):
		for line := range strings.Lines(value) {
			pair, _, _ := strings.Cut(line, ";")
			m.AddCookie(pair)
		}
	case named != nothing:
		scheme, rest, found := strings.Cut(value, " ")
		if !found {
			rest = value
		}
		m.addCredential(rest, named)
		if login, err := base64.StdEncoding.DecodeString(rest); err == nil && strings.EqualFold(scheme, "Basic") {
			// Some services take a key as the user's name.
			user, password, _ := strings.Cut(string(login), ":")
			m.addCredential(user, perhaps)
			m.addCredential(password, surely)
		}
	}
}

// AddCookie remembers the value of "name=value", unless it is a preference, a path or the like.
func (m *Masker) AddCookie(pair string) {
	name, value, _ := strings.Cut(strings.TrimSpace(pair), "=")
	named, lower := promiseOf(name), strings.ToLower(name)
	if _, word := lastWord(name); word == "session" || word == "sid" || word == "auth" || strings.HasSuffix(lower, "sessid") || strings.HasSuffix(lower, "sessionid") {
		named = surely
	}
	m.addCredential(strings.Trim(value, `"`), named)
}

func (m *Masker) addCredential(value string, named promise) {
	if len(value) < gram || len(value) > longest {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.strong.secrets[value] == nil && !credential(unescape(value, nil), named) {
		return
	}
	if named == surely {
		m.strong.add(value, Mask, carried)
	} else {
		m.strong.add(value, Mask, guessed)
	}
}

// Header returns a header's value as it may be shown.
func Header(name, value string) string {
	named, rest := promiseOf(name), value[schemeLength(value):]
	if (named == surely && !standsForNone(rest)) || (named == perhaps && credential(rest, named)) {
		return Mask
	}
	return value
}

// Text hides the secrets in what a page shows.
func (m *Masker) Text(text string) string { return m.mask(text, inPage) }

// Data hides the secrets in URLs, bodies, values and messages, where a field's name is enough to tell one.
func (m *Masker) Data(text string) string { return m.mask(text, inData) }

func (m *Masker) mask(text string, in setting) string {
	var spans []span
	m.knowingAll(func(s *search) { spans = s.find(text, in) })
	return m.replace(text, spans)
}

// A setting is the kind of text that is searched.
type setting int

const (
	inData setting = iota
	inPage
	// inField is all that a form's field holds.
	inField
	// inMarkup is a keyword or an identifier, which a weak secret equals only by chance.
	inMarkup
)

// A span is a part of a text that its label takes the place of.
type span struct {
	start, end int
	label      string
}

// A search holds the masker's lock for reading, and reuses its buffer from text to text.
type search struct {
	*Masker
	buffer []byte
	// A wary search doubts, and gives up, once it meets what may be a secret that is not yet known.
	wary, doubts bool
}

// find returns the parts of a text to hide, in order and apart.
func (s *search) find(text string, in setting) []span {
	if s.doubts = s.doubts || s.wary && in != inMarkup && mayHoldCredential(text); s.doubts {
		return nil
	}
	if in == inField || in == inData {
		whole := text
		if in == inData {
			whole = strings.TrimSuffix(strings.TrimPrefix(text, `"`), `"`)
		}
		for _, w := range s.weak {
			if w.value == whole && (in == inField && w.label != Mask || in == inData && len(whole) > 2) {
				start := strings.Index(text, whole)
				return []span{{start, start + len(whole), w.label}}
			}
		}
	}
	if len(text) < 3 {
		return nil
	}
	spans := s.findInLayers(text, in, mostLayers)
	if len(spans) < 2 {
		return spans
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	merged := spans[:1]
	for _, next := range spans[1:] {
		if last := &merged[len(merged)-1]; next.start >= last.end {
			merged = append(merged, next)
		} else if last.end = max(last.end, next.end); last.label == Mask {
			last.label = next.label
		}
	}
	return merged
}

func (s *search) findInLayers(text string, in setting, layers int) (spans []span) {
	eachField(text, func(f field) {
		if f.hidden(text, in) {
			spans = append(spans, span{f.start, f.end, Mask})
		}
	})
	if len(s.weak) > 0 || (len(s.strong.secrets) > 0 && len(text) >= gram) {
		s.buffer = fold(s.buffer[:0], text, nil)
		searched := layer{text: text, folded: s.buffer}
		spans = s.strong.find(spans, &searched)
		for _, w := range s.weak {
			if in != inMarkup {
				spans = w.find(spans, &searched)
			}
		}
	}
	plain := unescape(text, nil)
	if layers == 0 || len(plain) == len(text) {
		return spans
	}
	if inner := s.findInLayers(plain, in, layers-1); len(inner) > 0 {
		var from []int32
		unescape(text, &from)
		for _, found := range inner {
			spans = append(spans, span{int(from[found.start]), int(from[found.end]), found.label})
		}
	}
	return spans
}

func (m *Masker) replace(text string, spans []span) string {
	if len(spans) == 0 {
		return text
	}
	m.used.Store(true)
	var masked strings.Builder
	at := 0
	for _, s := range spans {
		masked.WriteString(text[at:s.start])
		masked.WriteString(s.label)
		at = s.end
	}
	masked.WriteString(text[at:])
	return masked.String()
}
