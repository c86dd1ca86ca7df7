// Package buffer is a sample: a pool of another package's type, bytes.Buffer.
// poolgen uses a foreign zero value only on request, hence -make new.
package buffer

import "bytes"

//go:generate go run ../../cmd/poolgen -type bytes.Buffer -make new -passivate dropIfLarge

// MaxCapacity is the largest buffer that the pool keeps, in bytes.
const MaxCapacity = 64 << 10

// dropIfLarge stops one large job from holding its memory for good.
func dropIfLarge(b *bytes.Buffer) error {
	if b.Cap() > MaxCapacity {
		return ErrBufferPoolDiscard
	}
	return nil
}
