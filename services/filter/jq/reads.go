package jq

import (
	"github.com/itchyny/gojq"

	"github.com/pagesift/pagesift/services/filter/document"
)

// fieldsRead returns the fields of a change that a query can read, so that the others need not be built.
//
// It follows plain paths, select and map. Any other expression is taken to read all of its input, and it can read
// no more: variables and functions are bound only inside such an expression.
func fieldsRead(query *gojq.Query) *document.Fields {
	change := &document.Fields{}
	change.Add("change_type").All = true // Input.Encoded asks for it.
	// A change that is put out as it came is copied from the payload.
	if out := follow(query, source{fields: change, kind: wholeDocument}); out != (source{fields: change}) {
		out.readAll()
	}
	return change
}

// source is where in the input a value lies. The zero source is a value that has been read in full.
type source struct {
	// fields are those of the value itself, of each of a list's items, or of each of the document's changes.
	fields *document.Fields
	kind   sourceKind
}

type sourceKind uint8

const (
	inChange sourceKind = iota
	list
	wholeDocument
)

func (s source) readAll() source {
	if s.fields != nil {
		s.fields.All = true
	}
	return source{}
}

func (s source) field(name string) source {
	switch {
	case s.fields == nil || s.kind == list: // The error quotes the list.
		return s.readAll()
	case s.kind == inChange:
		return source{fields: s.fields.Add(name)}
	case name == "changes":
		return source{s.fields, list}
	case name == "elements":
		return source{s.fields.Add("element"), list}
	}
	return source{}
}

func (s source) items() source {
	if s.kind == list {
		return source{fields: s.fields}
	}
	return s.readAll()
}

// follow notes what a query reads of its input, and returns where its outputs lie.
func follow(query *gojq.Query, in source) source {
	if query == nil {
		return source{}
	}
	if len(query.FuncDefs)+len(query.Patterns) > 0 {
		return in.readAll()
	}
	if query.Term != nil {
		return followSuffixes(query.Term.SuffixList, in, followTerm(query.Term, in))
	}
	switch query.Op {
	case gojq.OpPipe:
		return follow(query.Right, follow(query.Left, in))
	case gojq.OpComma, gojq.OpAlt, gojq.OpAnd, gojq.OpOr, gojq.OpEq, gojq.OpNe, gojq.OpGt, gojq.OpLt, gojq.OpGe, gojq.OpLe,
		gojq.OpAdd, gojq.OpSub, gojq.OpMul, gojq.OpDiv, gojq.OpMod:
		follow(query.Left, in).readAll()
		return follow(query.Right, in).readAll()
	default:
		return in.readAll()
	}
}

func followTerm(term *gojq.Term, in source) source {
	switch kind := term.Type; {
	case kind == gojq.TermTypeIdentity:
		return in
	case kind == gojq.TermTypeNull, kind == gojq.TermTypeTrue, kind == gojq.TermTypeFalse, kind == gojq.TermTypeNumber,
		kind == gojq.TermTypeString && term.Str.Queries == nil:
		return source{}
	case kind == gojq.TermTypeIndex && term.Index.Name != "":
		return in.field(term.Index.Name)
	case kind == gojq.TermTypeQuery:
		return follow(term.Query, in)
	case kind == gojq.TermTypeArray:
		return follow(term.Array.Query, in).readAll()
	case kind == gojq.TermTypeFunc && term.Func.Name == "select" && len(term.Func.Args) == 1:
		follow(term.Func.Args[0], in).readAll()
		return in
	case kind == gojq.TermTypeFunc && term.Func.Name == "map" && len(term.Func.Args) == 1:
		return follow(term.Func.Args[0], in.items()).readAll()
	case kind == gojq.TermTypeObject:
		for _, member := range term.Object.KeyVals {
			switch {
			case member.Key == "" || member.Key[0] == '$':
				in.readAll()
			case member.Val == nil:
				in.field(member.Key).readAll()
			default:
				follow(member.Val, in).readAll()
			}
		}
		return source{}
	}
	return in.readAll()
}

func followSuffixes(suffixes []*gojq.Suffix, in, out source) source {
	for _, suffix := range suffixes {
		switch {
		case suffix.Iter:
			out = out.items()
		case suffix.Index != nil && suffix.Index.Name != "":
			out = out.field(suffix.Index.Name)
		case suffix.Index != nil: // What stands in the brackets is given the term's input.
			follow(suffix.Index.Start, in).readAll()
			follow(suffix.Index.End, in).readAll()
			if out = out.readAll(); suffix.Index.Str != nil && suffix.Index.Str.Queries != nil {
				in.readAll()
			}
		}
	}
	return out
}
