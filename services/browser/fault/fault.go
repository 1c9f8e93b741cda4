// Package fault sorts errors by whose doing they are. An error of no kind is the page's refusal.
package fault

import (
	"errors"
	"fmt"
)

// The kinds, for errors.Is.
var (
	ErrInvalid = errors.New("invalid argument")
	ErrDenied  = errors.New("denied")
)

type kinded struct {
	error
	kind error
}

func (k kinded) Unwrap() []error { return []error{k.error, k.kind} }

// Invalid reports a bad argument.
func Invalid(format string, args ...any) error {
	return kinded{fmt.Errorf(format, args...), ErrInvalid}
}

// Denied reports a guard's refusal.
func Denied(format string, args ...any) error { return kinded{fmt.Errorf(format, args...), ErrDenied} }
