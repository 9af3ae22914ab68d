package storage

import (
	"context"
	"database/sql/driver"
	"errors"

	"modernc.org/sqlite"
)

// A connector opens connections to the database at its address, which parse each statement only once. Parsing
// takes longer than most statements do, and database/sql reuses only those that the caller prepares and keeps.
type connector string

func (connector) Driver() driver.Driver { return &sqlite.Driver{} }

func (address connector) Connect(context.Context) (driver.Conn, error) {
	conn, err := address.Driver().Open(string(address))
	if err != nil {
		return nil, err
	}
	return &connection{conn.(sqliteConn), map[string]sqliteStatement{}}, nil
}

type sqliteConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.SessionResetter
	driver.Validator
}

type sqliteStatement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

// A connection keeps its statements by their text. Values are always passed as arguments, so the texts are few.
// database/sql makes one call on it at a time.
type connection struct {
	sqliteConn
	idle map[string]sqliteStatement
}

// take removes the statement while it is in use, so that a query among its own rows gets another.
func (c *connection) take(query string) (sqliteStatement, error) {
	if statement, ok := c.idle[query]; ok {
		delete(c.idle, query)
		return statement, nil
	}
	statement, err := c.Prepare(query)
	if err != nil {
		return nil, err
	}
	return statement.(sqliteStatement), nil
}

func (c *connection) putBack(query string, statement sqliteStatement) {
	if other, ok := c.idle[query]; ok {
		_ = other.Close() // it is idle, so it has nothing to report
	}
	c.idle[query] = statement
}

func (c *connection) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	statement, err := c.take(query)
	if err != nil {
		return nil, err
	}
	defer c.putBack(query, statement)
	return statement.ExecContext(ctx, args)
}

func (c *connection) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	statement, err := c.take(query)
	if err != nil {
		return nil, err
	}
	rows, err := statement.QueryContext(ctx, args)
	if err != nil {
		_ = statement.Close() // it could only repeat the error
		return nil, err
	}
	return statementRows{rows, func() { c.putBack(query, statement) }}, nil
}

func (c *connection) Close() (err error) {
	for _, statement := range c.idle {
		err = errors.Join(err, statement.Close())
	}
	return errors.Join(err, c.sqliteConn.Close())
}

// statementRows give their statement back when they are closed.
type statementRows struct {
	driver.Rows
	release func()
}

func (r statementRows) Close() error {
	defer r.release()
	return r.Rows.Close()
}
