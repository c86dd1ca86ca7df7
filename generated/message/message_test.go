package message

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestTheNextBorrowerGetsTheMemoryAndNotTheData(t *testing.T) {
	pool := MustNewMessagePool(MessagePoolFactory{})
	lease := pool.Get()
	first := lease.Value()
	*first = Message{ID: 1, Subject: "private", Body: make([]byte, 100)}
	lease.Return()

	second := pool.Get().Value() //poolgen:ignore it stays on loan
	assert.Same(t, first, second)
	assert.Equal(t, Message{Body: []byte{}}, *second)
	assert.Equal(t, 100, cap(second.Body))
}
