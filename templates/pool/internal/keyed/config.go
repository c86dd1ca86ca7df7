//go:build go1.22

package keyed

import (
	"context"
	"errors"
	"time"

	"github.com/poolgen/poolgen/templates/pool/internal/api"
	"github.com/poolgen/poolgen/templates/pool/internal/bound"
)

// KeyedThingPoolConfig holds a keyed pool's settings.
type KeyedThingPoolConfig struct {
	// PerKey holds for each key on its own.
	PerKey api.ThingPoolConfig `json:"perKey" yaml:"perKey"`
	// MaxTotal caps the objects of all keys, as MaxActive caps those of one.
	// Negative, the default: no cap; zero: no object at all.
	MaxTotal int `json:"maxTotal" yaml:"maxTotal"`
}

// DefaultKeyedThingPoolConfig returns the config that the options of [NewKeyedThingPool] start from.
// PerKey has the defaults of a plain pool, but TrimAfter is 30 minutes, so that keys which come and go leave nothing.
func DefaultKeyedThingPoolConfig() KeyedThingPoolConfig {
	perKey := api.DefaultThingPoolConfig()
	perKey.TrimAfter = 30 * time.Minute

	return KeyedThingPoolConfig{PerKey: perKey, MaxTotal: -1}
}

// edit makes the edits, and gives an error for each value that then has no meaning.
func (c *KeyedThingPoolConfig) edit(edits ...func(*KeyedThingPoolConfig)) error {
	for _, edit := range edits {
		if edit == nil {
			return errors.New("ThingPool: a function that should edit the config is nil")
		}
		edit(c)
	}

	_, err := api.Edited(c.PerKey)

	return err
}

// KeyedThingPoolFactory is [api.ThingPoolFactory] with the key, where there is no object to go by.
// A hook may call the pool with any key. Under MaxTotal or MakeBackoff, a borrow from make or destroy can wait for
// that very hook, so give it a deadline.
type KeyedThingPoolFactory struct {
	Make                                   func(ctx context.Context, key bound.K) (bound.V, error)
	Activate, Validate, Passivate, Destroy func(ctx context.Context, v bound.V) error

	OnError func(key bound.K, err error)
	OnLeak  func(key bound.K, leak api.ThingPoolLeak)
}

// of returns the factory of one key.
func (f *KeyedThingPoolFactory) of(key bound.K) api.ThingPoolFactory {
	plain := api.ThingPoolFactory{
		Activate:  f.Activate,
		Validate:  f.Validate,
		Passivate: f.Passivate,
		Destroy:   f.Destroy,
	}

	if f.Make != nil {
		plain.Make = func(ctx context.Context) (bound.KeyedValue, error) { return f.Make(ctx, key) }
	}
	if f.OnError != nil {
		plain.OnError = func(err error) { f.OnError(key, err) }
	}
	if f.OnLeak != nil {
		plain.OnLeak = func(leak api.ThingPoolLeak) { f.OnLeak(key, leak) }
	}

	return plain
}
