package page

type Conn struct{}
