package flow

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/pagesift/pagesift/internal/catalog"
	"github.com/pagesift/pagesift/internal/steps"
	"github.com/pagesift/pagesift/internal/target"
)

// Secrets is what the browser stage says of some texts.
type Secrets struct {
	// Masked has those that hold a secret, as a reply would show them.
	Masked map[string]string
	// Configured are the names that --secrets gives.
	Configured []string
}

const masked = "[masked]"

// Texts lists every string among a step's arguments.
func Texts(step steps.Step) (texts []string) {
	mapStrings(step.Args, func(text string) string {
		texts = append(texts, text)
		return text
	})
	if pair := storedPair(step); pair != "" {
		texts = append(texts, pair)
	}
	return texts
}

// storedPair is a cookie or a storage item with its name, by which a secret may be known.
func storedPair(step steps.Step) string {
	if value := catalog.Get[string](step.Args, "value"); value != "" {
		return catalog.Get[string](step.Args, "name") + catalog.Get[string](step.Args, "key") + "=" + value
	}
	return ""
}

// HoldsSecret reports whether a step was saved with a secret left out, so that it cannot run as it is.
func HoldsSecret(step steps.Step) bool {
	return slices.ContainsFunc(Texts(step), func(text string) bool { return unmasked(text) != text })
}

// secretNames gives each secret that was typed as it is a name of its own.
type secretNames struct {
	used []string
	// byDigest knows a value again without holding it.
	byDigest map[[sha256.Size]byte]string
}

// hidden returns a step's arguments with a name for each secret that it types, and a mask for any other.
// isPassword tells of each of its entries, if that is known.
func (s *secretNames) hidden(step steps.Step, secrets Secrets, isPassword []bool) catalog.Args {
	args := mapStrings(step.Args, func(text string) string { return cmp.Or(secrets.Masked[text], text) }).(catalog.Args)
	hidden := entries(step.Tool, args)
	for i, e := range entries(step.Tool, step.Args) {
		if typed := catalog.Get[string](e.in, e.text); typed != "" {
			field, _ := target.Parse(catalog.Get[string](hidden[i].in, e.target))
			hidden[i].in[e.text] = s.entered(typed, secrets, *cmp.Or(field.Name, new("")), isPassword != nil && isPassword[i])
		}
	}
	if secrets.Masked[storedPair(step)] != "" {
		args["value"] = masked
	}
	return args
}

// entered returns what a test types for a text: the text, or the name of the secret that it is.
func (s *secretNames) entered(text string, secrets Secrets, field string, isPassword bool) string {
	label, isNamed := strings.CutPrefix(secrets.Masked[text], "[secret ")
	name := strings.TrimSuffix(label, "]")
	switch {
	case slices.Contains(secrets.Configured, text):
		name = text
	case isNamed && slices.Contains(secrets.Configured, name):
	case isPassword || secrets.Masked[text] != "":
		digest := sha256.Sum256(fmt.Append(nil, isPassword, text))
		if name = s.byDigest[digest]; name == "" {
			name = s.invent(field, isPassword, secrets.Configured)
			s.byDigest[digest] = name
		}
	default:
		return text
	}
	if !slices.Contains(s.used, name) {
		s.used = append(s.used, name)
	}
	return name
}

func (s *secretNames) invent(field string, isPassword bool, configured []string) string {
	const mostWords = 3
	if s.byDigest == nil {
		s.byDigest = map[[sha256.Size]byte]string{}
	}
	words := strings.FieldsFunc(strings.ToUpper(unmasked(field)), func(r rune) bool { return r < 'A' || r > 'Z' })
	stem := cmp.Or(strings.Join(words[:min(len(words), mostWords)], "_"), "SECRET")
	if isPassword {
		stem = "PASSWORD"
	}
	name := stem
	for n := 2; slices.Contains(s.used, name) || slices.Contains(configured, name); n++ {
		name = fmt.Sprint(stem, "_", n)
	}
	return name
}
