// Package message is a sample: a pool of the package's own struct. It needs no
// flag but -type, as poolgen makes a Message with new and finds its Reset.
package message

//go:generate go run ../../cmd/poolgen -type Message

// Message is a unit of work whose body is worth reusing.
type Message struct {
	ID      int
	Subject string
	Body    []byte
}

// Reset wipes one borrower's data, and keeps the body's memory for the next.
func (m *Message) Reset() {
	*m = Message{Body: m.Body[:0]}
}
