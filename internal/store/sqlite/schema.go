package sqlite

import (
	"database/sql"
	"fmt"
	"strings"

	sqlite3 "modernc.org/sqlite/lib"

	"github.com/uhp-probe/uhp-probe/internal/store/codec"
)

// applicationID is the SQLite application_id of a history file: "UHPp" in ASCII.
const applicationID = 0x55485070

// migrations[n] upgrades the schema from version n to n+1. A released migration never changes, and a change to the
// encodings in package codec or block.go needs a new one. Times are Unix nanoseconds.
var migrations = []string{`
	CREATE TABLE kinds (
		id INTEGER PRIMARY KEY, rule TEXT NOT NULL, route TEXT NOT NULL, cause TEXT NOT NULL, severity TEXT NOT NULL,
		findings INTEGER NOT NULL DEFAULT 0,
		UNIQUE (rule, route, cause, severity));

	-- start and stream are copied from the exchange once it is in failures.
	CREATE TABLE findings (
		id INTEGER PRIMARY KEY, kind INTEGER NOT NULL, at INTEGER NOT NULL, exchange TEXT NOT NULL,
		response_id TEXT NOT NULL, start INTEGER, stream INTEGER, json TEXT NOT NULL);
	CREATE INDEX findings_by_time ON findings (kind, at);
	CREATE INDEX findings_by_start ON findings (kind, stream, start);
	CREATE INDEX findings_by_exchange ON findings (exchange);
	CREATE INDEX findings_by_response ON findings (response_id, at);

	CREATE TABLE failures (
		id TEXT PRIMARY KEY, start INTEGER NOT NULL, stream INTEGER NOT NULL, response_id TEXT NOT NULL, record BLOB NOT NULL);
	CREATE INDEX failures_by_response ON failures (response_id);

	-- loose is the uncompressed size of a partial block that has not been merged yet, and otherwise NULL.
	CREATE TABLE blocks (
		id INTEGER PRIMARY KEY, first INTEGER NOT NULL, last INTEGER NOT NULL, loose INTEGER,
		keys BLOB NOT NULL, records BLOB NOT NULL);
	CREATE INDEX blocks_by_time ON blocks (last, first);
	CREATE INDEX loose_blocks ON blocks (loose, last) WHERE loose IS NOT NULL;

	CREATE TABLE tallies (
		rule TEXT PRIMARY KEY, passed INTEGER NOT NULL, failed INTEGER NOT NULL, unverified INTEGER NOT NULL,
		errors INTEGER NOT NULL, reason TEXT NOT NULL) WITHOUT ROWID;

	CREATE TRIGGER finding_added AFTER INSERT ON findings BEGIN
		UPDATE kinds SET findings = findings + 1 WHERE id = new.kind;
	END;
	CREATE TRIGGER finding_removed AFTER DELETE ON findings BEGIN
		UPDATE kinds SET findings = findings - 1 WHERE id = old.kind;
		DELETE FROM kinds WHERE id = old.kind AND findings = 0;
		DELETE FROM failures WHERE id = old.exchange AND NOT EXISTS (SELECT 1 FROM findings WHERE exchange = old.exchange);
	END;
	CREATE TRIGGER failure_added AFTER INSERT ON failures BEGIN
		UPDATE findings SET start = new.start, stream = new.stream WHERE exchange = new.id;
	END;`,
}

// initializeFile sets the pragmas that can only be set on an empty file. With auto_vacuum, each commit truncates
// the free pages.
func initializeFile(db *sql.DB) error {
	var pageCount int
	if err := db.QueryRow(`PRAGMA page_count`).Scan(&pageCount); err != nil || pageCount > 0 {
		return err
	}
	_, err := db.Exec(`PRAGMA page_size = 8192; PRAGMA auto_vacuum = FULL`)
	return err
}

// getSchemaVersion returns 0 for an empty database.
func (d database) getSchemaVersion(tx *sql.Tx) (int, error) {
	var fileApplicationID, version, objectCount int
	err := tx.QueryRow(`SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
		FROM pragma_application_id, pragma_user_version`).Scan(&fileApplicationID, &version, &objectCount)
	switch {
	case err != nil || fileApplicationID == 0 && version == 0 && objectCount == 0:
		return 0, err
	case fileApplicationID != applicationID || version < 1:
		return 0, &unusableFileError{fmt.Sprintf("%s is a database, but not a history of uhp-probe", d), remedyMoveFile}
	case version > len(migrations):
		return 0, &unusableFileError{
			fmt.Sprintf("the history %s is from a newer uhp-probe (schema %d; this release supports %d)", d, version, len(migrations)),
			"upgrade uhp-probe",
		}
	}
	return version, nil
}

func (d database) migrateSchema(tx *sql.Tx) error {
	version, err := d.getSchemaVersion(tx)
	if err != nil || version == len(migrations) {
		return err
	}
	_, err = tx.Exec(fmt.Sprintf("%s; PRAGMA application_id = %d; PRAGMA user_version = %d",
		strings.Join(migrations[version:], ";"), applicationID, len(migrations)))
	return err
}

// checkIntegrity looks for corruption without delaying start-up. It checks all of a small file, and of a large
// file only the end of each table, where rows are appended.
func checkIntegrity(tx *sql.Tx, version int) error {
	const maxFullCheckSize = 2 << 20
	size, err := getUsedBytes(tx)
	if err != nil {
		return err
	}
	if size <= maxFullCheckSize {
		var result string
		if err := tx.QueryRow(`PRAGMA quick_check(1)`).Scan(&result); err != nil {
			return err
		} else if result != "ok" {
			return fmt.Errorf("%w: %s", codec.ErrCorrupt, strings.Join(strings.Fields(result), " "))
		}
	}
	if version < len(migrations) {
		return nil
	}
	_, err = tx.Exec(`SELECT (SELECT max(id) FROM kinds), (SELECT max(id) FROM findings), (SELECT max(rowid) FROM failures),
		(SELECT max(id) FROM blocks), (SELECT max(last) FROM blocks), (SELECT count(*) FROM tallies)`)
	if getResultCode(err) == sqlite3.SQLITE_ERROR {
		return fmt.Errorf("%w: %w", codec.ErrCorrupt, err)
	}
	return err
}
