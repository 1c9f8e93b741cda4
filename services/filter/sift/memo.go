package sift

import lru "github.com/hashicorp/golang-lru/v2"

// memo remembers the results that were used last, since a session sends the same options with every call.
type memo[K comparable, V any] struct{ values *lru.Cache[K, V] }

func newMemo[K comparable, V any]() memo[K, V] {
	values, _ := lru.New[K, V](32) // It refuses only a size below one.
	return memo[K, V]{values}
}

func (m memo[K, V]) get(key K, compute func() (V, error)) (V, error) {
	if value, found := m.values.Get(key); found {
		return value, nil
	}
	value, err := compute()
	if err == nil {
		m.values.Add(key, value)
	}
	return value, err
}
