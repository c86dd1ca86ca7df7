//go:build rivals && !keyless

package rivals

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"

	"github.com/poolgen/poolgen/internal/load"
)

type sqlHost struct{ db *sql.DB }

func openSQLHost(s load.Settings, dial hostDial) hostPool {
	db := sql.OpenDB(sqlConnector{dial: dial, ping: s.TestOnBorrow})
	db.SetMaxOpenConns(s.Size)
	db.SetMaxIdleConns(s.Size)
	db.SetConnMaxIdleTime(idleLimit)

	return sqlHost{db}
}

func (h sqlHost) borrow(ctx context.Context) (hostLoan, error) {
	held, err := h.db.Conn(ctx)
	if err != nil {
		return hostLoan{}, err
	}

	// The connection is ours until held is closed, and only this goroutine uses held.
	var conn *sqlConn
	must(held.Raw(func(raw any) error {
		conn = raw.(*sqlConn)
		return nil
	}))

	end := func(keep bool) {
		conn.lost = !keep
		must(held.Close())
	}

	return hostLoan{conn.inner, end}, nil
}

func (h sqlHost) close() { must(h.db.Close()) }

// sqlConnector is a driver with just enough for database/sql to pool its connections.
type sqlConnector struct {
	dial hostDial
	ping bool
}

func (c sqlConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.dial(ctx)
	if err != nil {
		return nil, err
	}

	return &sqlConn{inner: conn, ping: c.ping}, nil
}

func (sqlConnector) Driver() driver.Driver { return nil }

type sqlConn struct {
	inner load.Conn
	ping  bool
	lost  bool
}

// ResetSession is where a driver tests a connection that is to be used again.
func (c *sqlConn) ResetSession(ctx context.Context) error {
	if c.ping && c.inner.Ping(ctx) != nil {
		return driver.ErrBadConn
	}

	return nil
}

// IsValid is asked on each return.
func (c *sqlConn) IsValid() bool { return !c.lost }

func (c *sqlConn) Close() error {
	c.inner.Close()
	return nil
}

func (*sqlConn) Prepare(string) (driver.Stmt, error) { return nil, errors.ErrUnsupported }
func (*sqlConn) Begin() (driver.Tx, error)           { return nil, errors.ErrUnsupported }
