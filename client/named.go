package client

import (
	"errors"
	"fmt"
	"sync"
	"time"
)

// MaxSessions bounds the named sessions. The browser has its own, lower limit on those with pages.
const MaxSessions = 1000

// Named holds sessions by a key, and ends those that are left idle.
type Named[Key comparable] struct {
	client *Client
	idle   time.Duration

	mu       sync.Mutex
	sessions map[Key]*held
	closed   bool
	ending   sync.WaitGroup
}

type held struct {
	*Session
	active int
	expiry *time.Timer
}

// NewNamed returns an empty set, whose sessions end after idle without a call. The caller must close it.
func NewNamed[Key comparable](client *Client, idle time.Duration) *Named[Key] {
	return &Named[Key]{client: client, idle: idle, sessions: map[Key]*held{}}
}

// Enter finds or makes a session, and keeps it from expiring until leave is called.
func (n *Named[Key]) Enter(key Key) (session *Session, isNew bool, leave func(), err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	h := n.sessions[key]
	switch isNew = h == nil; {
	case n.closed:
		return nil, false, nil, errors.New("the server is shutting down")
	case isNew && len(n.sessions) >= MaxSessions:
		return nil, false, nil, fmt.Errorf("the server already has %d sessions", MaxSessions)
	case isNew:
		h = &held{Session: n.client.NewSession()}
		h.expiry = time.AfterFunc(n.idle, func() { n.end(func(_ Key, other *held) bool { return other == h && h.active == 0 }) })
		n.sessions[key] = h
	}
	h.active++
	return h.Session, isNew, func() {
		n.mu.Lock()
		defer n.mu.Unlock()
		h.active--
		h.expiry.Reset(n.idle)
	}, nil
}

// End closes the session of a key, if there is one.
func (n *Named[Key]) End(key Key) { n.end(func(other Key, _ *held) bool { return other == key }) }

// Close ends every session, and refuses new ones.
func (n *Named[Key]) Close() {
	n.mu.Lock()
	n.closed = true
	n.mu.Unlock()
	n.end(func(Key, *held) bool { return true })
	n.ending.Wait()
}

func (n *Named[Key]) end(picks func(Key, *held) bool) {
	var ended []*held
	n.mu.Lock()
	for key, h := range n.sessions {
		if picks(key, h) {
			h.expiry.Stop()
			delete(n.sessions, key)
			ended = append(ended, h)
			n.ending.Add(1)
		}
	}
	n.mu.Unlock()
	for _, h := range ended {
		h.Close()
		n.ending.Done()
	}
}
