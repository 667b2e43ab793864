package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"github.com/uhp-probe/uhp-probe/internal/store/codec"
)

// database is the absolute path of the file.
//
// Each transaction opens its own connection, so a file that was deleted, migrated or made writable in between
// needs no special handling. It uses a rollback journal: a write-ahead log would grow past the size limit, and
// could not be read in a read-only directory.
type database string

// Connection settings. Without cache spill, the file never exceeds its committed size. Temporary files would
// double the cost of a finding, and need a writable /tmp.
const (
	readOnlySettings  = "mode=ro&_busy_timeout=1000"
	readWriteSettings = "mode=rw&_busy_timeout=10000&_txlock=immediate&_synchronous=NORMAL&_pragma=cache_spill(0)&_pragma=temp_store(MEMORY)"
)

// unusableFileError reports a file that must not be modified.
type unusableFileError struct{ problem, remedy string }

func (e *unusableFileError) Error() string {
	return fmt.Sprintf("%s, and was not modified; %s, or choose another --state-dir", e.problem, e.remedy)
}

const remedyMoveFile = "move it away to start a new history"

// classifyError converts an error that indicates corruption to an unusableFileError.
func (d database) classifyError(err error) error {
	if code := getResultCode(err); code == sqlite3.SQLITE_CORRUPT || code == sqlite3.SQLITE_NOTADB || errors.Is(err, codec.ErrCorrupt) {
		return &unusableFileError{fmt.Sprintf("the history %s is damaged (%v)", d, err), remedyMoveFile}
	}
	return err
}

func getResultCode(err error) int {
	if e, ok := errors.AsType[*sqlite.Error](err); ok {
		return e.Code() & 0xff
	}
	return sqlite3.SQLITE_OK
}

func (d database) useConnection(settings string, fn func(*sql.DB) error) error {
	uri := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(string(d)), "/"), RawQuery: settings}
	db, err := sql.Open("sqlite", uri.String())
	if err != nil {
		return err
	}
	defer db.Close()
	return d.classifyError(fn(db))
}

// runReadTx calls fn in a read-only transaction. It does nothing if the file is missing or empty.
func (d database) runReadTx(ctx context.Context, settings string, fn func(tx *sql.Tx, version int) error) error {
	if _, err := os.Stat(string(d)); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return d.useConnection(settings, func(db *sql.DB) error {
		tx, err := db.BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
		if err != nil {
			return err
		}
		defer tx.Rollback() //nolint:errcheck // nothing was written
		version, err := d.getSchemaVersion(tx)
		if err != nil || version == 0 {
			return err
		}
		return fn(tx, version)
	})
}

// checkUsable returns an unusableFileError or nil. Any other error may be transient, and the writer reports it.
func (d database) checkUsable() error {
	if unusable, ok := errors.AsType[*unusableFileError](d.runReadTx(context.Background(), readOnlySettings, checkIntegrity)); ok {
		return unusable
	}
	return nil
}

// runWriteTx calls fn in a transaction. It first creates or migrates the file if necessary.
func (d database) runWriteTx(fn func(*sql.Tx) error) error {
	if err := d.createFile(); err != nil {
		return err
	}
	return d.useConnection(readWriteSettings, func(db *sql.DB) error {
		if err := initializeFile(db); err != nil {
			return err
		}
		tx, err := db.Begin()
		if err != nil {
			return err
		}
		defer tx.Rollback() //nolint:errcheck // closing the connection rolls back too
		if err := d.migrateSchema(tx); err != nil {
			return err
		}
		if err := fn(tx); err != nil {
			return err
		}
		return tx.Commit()
	})
}

// createFile creates the file with mode 0600, because SQLite would make it world-readable. It never opens an
// existing file: closing that descriptor would release every POSIX lock that this process holds on it.
func (d database) createFile() error {
	if err := os.MkdirAll(filepath.Dir(string(d)), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(string(d), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return file.Close()
}

// scanRows scans each row of query into columns and then calls fn.
func scanRows(tx *sql.Tx, query string, args, columns []any, fn func() error) error {
	rows, err := tx.Query(query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := rows.Scan(columns...); err != nil {
			return err
		}
		if err := fn(); errors.Is(err, errStopScan) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return rows.Err()
}

// errStopScan makes scanRows return nil early.
var errStopScan = errors.New("stop scanning rows")

// execEach runs a statement once for each item.
func execEach[T any](tx *sql.Tx, statement string, items []T, getArgs func(T) []any) error {
	if len(items) == 0 {
		return nil
	}
	prepared, err := tx.Prepare(statement)
	if err != nil {
		return err
	}
	defer prepared.Close()
	for _, item := range items {
		if _, err := prepared.Exec(getArgs(item)...); err != nil {
			return err
		}
	}
	return nil
}

func getRowsAffected(result sql.Result, err error) (int64, error) {
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}
