package cdp

import (
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"
)

// fakeBrowser answers every call but Page.navigate, unless it is frozen.
type fakeBrowser struct {
	messages chan []byte
	frozen   atomic.Bool
}

func (b *fakeBrowser) Send(message []byte) error {
	if !b.frozen.Load() && gjson.GetBytes(message, "method").Str != "Page.navigate" {
		b.messages <- fmt.Appendf(nil, `{"id":%d,"result":{}}`, gjson.GetBytes(message, "id").Int())
	}
	return nil
}

func (b *fakeBrowser) Read() ([]byte, error) {
	if message, ok := <-b.messages; ok {
		return message, nil
	}
	return nil, io.EOF
}

// connect ends the connection with the test, whose bubble then fails if any goroutine is left.
func connect(t *testing.T) (*fakeBrowser, *Session) {
	browser := &fakeBrowser{messages: make(chan []byte, 10)}
	conn := Open(browser, func(Event) {})
	t.Cleanup(func() {
		close(browser.messages)
		conn.Wait()
	})
	return browser, conn.Root
}

func TestOnlyAFrozenBrowserIsGivenUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		browser, root := connect(t)
		slow := root.Start(PageNavigate{})
		time.Sleep(time.Hour)
		if slow.Finished() {
			t.Fatal("a slow page was taken for a frozen browser")
		}
		browser.frozen.Store(true)
		began := time.Now()
		if _, err := slow.Wait(t.Context()); !errors.Is(err, ErrLost) || time.Since(began) > (secondsToFrozen+1)*time.Second {
			t.Errorf("after %v: %v", time.Since(began), err)
		}
	})
}

func TestAPanicCrashesOnlyItsOwnTarget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		browser, root := connect(t)
		crashed := false
		root.Attach("a", func(event Event) {
			if _, crashed = event.(*Crashed); !crashed {
				panic("a fault")
			}
		})
		browser.messages <- []byte(`{"method":"Page.windowOpen","sessionId":"a","params":{}}`)
		if _, err := root.Do(t.Context(), BrowserGetVersion{}); err != nil || !crashed {
			t.Errorf("crashed is %v, and the next call gave %v", crashed, err)
		}
	})
}
