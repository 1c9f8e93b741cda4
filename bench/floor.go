package main

import (
	"context"
	"fmt"
	"time"

	"github.com/tidwall/gjson"

	"github.com/pagesift/pagesift/services/browser/cdp"
	"github.com/pagesift/pagesift/services/browser/cdp/chromium"
)

// watchScript resolves once the document is parsed and an element shows a text.
const watchScript = `window.outcome = new Promise((resolve) => {
  const check = () => {
    const place = document.querySelector(%q);
    if (document.readyState === 'loading' || !place?.textContent.includes(%q) || !place.checkVisibility()) return;
    observer.disconnect();
    resolve();
  };
  const observer = new MutationObserver(check);
  const begin = () => {
    observer.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
    check();
  };
  if (document.readyState === 'loading') document.addEventListener('DOMContentLoaded', begin); else begin();
})`

// aimScript gives the middle of an element, and makes a field ready to be typed over.
const aimScript = `{
  const target = document.querySelector(%q), box = target.getBoundingClientRect();
  if (target.select) { target.focus(); target.select(); }
  [box.x + box.width / 2, box.y + box.height / 2];
}`

// floor is the least that a job can take: raw input at a known place, then a wait for the known text, with no snapshot.
// It starts the browser as pagesift does.
type floor struct {
	browser    *chromium.Browser
	root, page *cdp.Session
	site       string
	// draws has opening wait for the page to be laid out and painted too.
	draws bool
}

func ignoreEvent(cdp.Event) {}

func (b *bench) startFloor(ctx context.Context, o chromium.Options) (*floor, error) {
	o.ExecutablePath, o.Headless = b.chromium(), true
	browser, err := chromium.Launch(ctx, o)
	if err != nil {
		return nil, err
	}
	f := &floor{browser: browser, root: cdp.Open(browser, ignoreEvent).Root, site: b.site}
	created, err := f.root.Do(ctx, cdp.TargetCreateTarget{URL: "about:blank"})
	if err == nil {
		f.page, err = f.attach(ctx, gjson.GetBytes(created, "targetId").Str)
	}
	if err == nil {
		_, err = f.page.Do(ctx, cdp.EmulationSetDeviceMetricsOverride{Width: 1280, Height: 720, DeviceScaleFactor: 1})
	}
	if err != nil {
		f.stop()
		return nil, err
	}
	return f, nil
}

func (f *floor) stop() { _ = f.browser.Close() }

func (f *floor) attach(ctx context.Context, target string) (*cdp.Session, error) {
	attached, err := f.root.Do(ctx, cdp.TargetAttachToTarget{TargetID: cdp.TargetTargetID(target), Flatten: true})
	return f.root.Attach(gjson.GetBytes(attached, "sessionId").Str, ignoreEvent), err
}

func (f *floor) evaluate(ctx context.Context, script string) (gjson.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	reply, err := f.page.Do(ctx, cdp.RuntimeEvaluate{Expression: script, AwaitPromise: true, ReturnByValue: true})
	if thrown := gjson.GetBytes(reply, "exceptionDetails.exception.description"); thrown.Exists() {
		err = fmt.Errorf("the floor's script failed: %s", thrown.Str)
	}
	return gjson.GetBytes(reply, "result.value"), err
}

func (f *floor) load(ctx context.Context, page, within, expect string) error {
	if _, err := f.page.Do(ctx, cdp.PageNavigate{URL: f.site + page}); err != nil {
		return err
	}
	_, err := f.evaluate(ctx, fmt.Sprintf(watchScript, within, expect))
	if err == nil && f.draws {
		_, err = f.evaluate(ctx, `new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))`)
	}
	return err
}

func (f *floor) open(ctx context.Context, j job) error {
	err := f.load(ctx, j.page, "body", "")
	time.Sleep(loadTime)
	return err
}

func (f *floor) play(ctx context.Context, j job, expect string) (sample, error) {
	if j.opens() {
		began := time.Now()
		err := f.load(ctx, j.page, j.within, expect)
		return sample{ms: msSince(began)}, err
	}
	middle, err := f.evaluate(ctx, fmt.Sprintf(watchScript+";"+aimScript, j.within, expect, j.selector))
	if err != nil {
		return sample{}, err
	}
	outcome := f.page.Start(cdp.RuntimeEvaluate{Expression: "outcome", AwaitPromise: true})
	time.Sleep(thinkTime / 5) // for the frame that a new selection draws

	began := time.Now()
	if j.text != "" {
		f.page.Send(cdp.InputInsertText{Text: j.text})
	} else {
		press := cdp.InputDispatchMouseEvent{
			Type: cdp.InputDispatchMouseEventTypeMousePressed, Button: cdp.InputMouseButtonLeft, ClickCount: 1,
			X: middle.Get("0").Num, Y: middle.Get("1").Num,
		}
		release := press
		release.Type = cdp.InputDispatchMouseEventTypeMouseReleased
		f.page.Send(press, release)
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	_, err = outcome.Wait(ctx)
	return sample{ms: msSince(began)}, err
}
