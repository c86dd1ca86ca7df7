//go:build rivals && !keyless

package rivals

import (
	"context"
	"reflect"

	"github.com/poolgen/poolgen/internal/load"
)

// asTheCaseSays leaves every default that the case does not name.
func asTheCaseSays(c *MessagePoolConfig, s load.Settings) {
	c.MaxActive = s.Size
	c.MaxIdle = s.Size
	c.MaxWait = s.MaxWait
	c.MakeTimeout = s.MakeTimeout
	c.HookTimeout = s.HookTimeout
	c.TestOnBorrow = s.TestOnBorrow

	// By name, as the pool of an earlier revision may lack it.
	if backoff := reflect.ValueOf(c).Elem().FieldByName("MakeBackoff"); backoff.IsValid() {
		backoff.SetInt(int64(s.MakeBackoff))
	}
}

// generatedUnderLoad opens the plain or the keyed pool. configure sets up the first, or each key of the second.
func generatedUnderLoad(configure func(*MessagePoolConfig, load.Settings)) load.Opener {
	return func(s load.Settings, dial load.Dial) load.Pool {
		handles := &load.Handles[Message]{Dial: dial}

		if !s.Keyed() {
			factory := MessagePoolFactory{Make: handles.MakeOnly, Validate: handles.Validate, Destroy: handles.Destroy}
			pool := MustNewMessagePool(factory, func(c *MessagePoolConfig) { configure(c, s) })

			return plainUnderLoad{pool, handles}
		}

		factory := KeyedMessagePoolFactory{Make: handles.Make, Validate: handles.Validate, Destroy: handles.Destroy}
		pool := MustNewKeyedMessagePool(factory, func(c *KeyedMessagePoolConfig) {
			configure(&c.PerKey, s)
			if s.MaxTotal > 0 {
				c.MaxTotal = s.MaxTotal
			}
		})

		return keyedUnderLoad{pool, handles}
	}
}

type plainUnderLoad struct {
	pool    *MessagePool
	handles *load.Handles[Message]
}

func (p plainUnderLoad) Do(ctx context.Context, _ string, use func(load.Conn) error) error {
	return p.pool.Do(ctx, p.handles.Using(use, ErrMessagePoolDiscard))
}

func (p plainUnderLoad) Close() { must(p.pool.Shutdown(context.Background())) }

type keyedUnderLoad struct {
	pool    *KeyedMessagePool
	handles *load.Handles[Message]
}

func (p keyedUnderLoad) Do(ctx context.Context, host string, use func(load.Conn) error) error {
	return p.pool.Do(ctx, host, p.handles.Using(use, ErrMessagePoolDiscard))
}

func (p keyedUnderLoad) Close() { must(p.pool.Shutdown(context.Background())) }
