package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/pagesift/pagesift/services/browser/cdp"
)

var errTaken = errors.New("another session has taken the tab")

// FreePages lists the tabs of the profile that no session has.
func (b *Browser) FreePages(ctx context.Context) ([]cdp.TargetInfo, error) {
	asked := b.Root.Start(cdp.Raw{Method: "Target.getBrowserContexts"})
	targets, err := cdp.As[struct {
		Infos []cdp.TargetInfo `json:"targetInfos"`
	}](b.Root.Do(ctx, cdp.TargetGetTargets{}))
	if err != nil {
		return nil, err
	}
	contexts, err := cdp.As[struct {
		Profile string `json:"defaultBrowserContextId"`
	}](asked.Wait(ctx))
	// Other contexts are private windows, other profiles, and other sessions' own.
	return slices.DeleteFunc(targets.Infos, func(info cdp.TargetInfo) bool {
		return info.Type != "page" || info.Context != contexts.Profile || b.held(info.ID)
	}), err
}

func (b *Browser) held(id string) bool {
	return slices.ContainsFunc(b.candidates(), func(owner Owner) bool { return owner.Holds(id) })
}

// Borrow attaches to a page that is already open, and brings it to the front, which wakes it. No other session can
// borrow it until Lent is called, by which time the caller holds it.
func (b *Browser) Borrow(ctx context.Context, id string) (target Target, err error) {
	if _, busy := b.borrowing.LoadOrStore(id, Target{}); busy {
		return target, errTaken
	}
	defer func() {
		if err != nil {
			b.Lent(id)
		}
	}()
	if b.held(id) {
		return target, errTaken
	}
	b.Root.Send(cdp.Raw{Method: "Target.activateTarget", Params: map[string]any{"targetId": id}})
	// If the caller gave up on the reply, nobody would let go of the page.
	if _, err := b.Root.Do(context.WithoutCancel(ctx), cdp.TargetAttachToTarget{TargetID: cdp.TargetTargetID(id), Flatten: true}); err != nil {
		return target, err
	}
	attached, _ := b.borrowing.Load(id)
	if target = attached.(Target); !target.Borrowed {
		return target, cdp.ErrDetached
	}
	return target, nil
}

// Lent ends what Borrow began.
func (b *Browser) Lent(id string) { b.borrowing.Delete(id) }

// lend keeps a target for the Borrow call that waits for it.
func (b *Browser) lend(target Target) bool {
	target.Borrowed = true
	return b.borrowing.CompareAndSwap(target.ID, Target{}, target)
}
