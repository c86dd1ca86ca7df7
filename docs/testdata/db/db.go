package db

type Conn struct{}

func Dial() *Conn { return &Conn{} }
