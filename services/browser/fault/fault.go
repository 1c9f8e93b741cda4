// Package fault sorts errors by whose doing they are. An error of no kind is the page's refusal.
package fault

import (
	"errors"
	"fmt"

	pb "github.com/pagesift/pagesift/proto/pagesift/v1"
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

type advised struct {
	error
	advice pb.Advice
}

func (a advised) Unwrap() error { return a.error }

// Advise adds what to do about an error, which each interface puts in its own words.
func Advise(err error, advice pb.Advice) error { return advised{err, advice} }

type inStep struct {
	error
	step *pb.FailedStep
}

func (s inStep) Unwrap() error { return s.error }

// InStep says which step of a batch an error stopped.
func InStep(err error, step *pb.FailedStep) error { return inStep{err, step} }

// Problem returns an error as the protos have it, not yet masked.
func Problem(err error) *pb.Problem {
	withAdvice, _ := errors.AsType[advised](err)
	withStep, _ := errors.AsType[inStep](err)
	return &pb.Problem{Cause: err.Error(), Advice: withAdvice.advice, Step: withStep.step}
}
