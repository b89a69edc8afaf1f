-- A data file in format 1. Every later mock must open it: never edit this.
PRAGMA application_id = 1396982349;
PRAGMA user_version = 1;
CREATE TABLE domains (
  id INTEGER PRIMARY KEY AUTOINCREMENT, name BLOB NOT NULL UNIQUE, quota INTEGER NOT NULL,
  item_count INTEGER DEFAULT 0, item_bytes INTEGER DEFAULT 0,
  name_count INTEGER DEFAULT 0, name_bytes INTEGER DEFAULT 0,
  pair_count INTEGER DEFAULT 0, value_bytes INTEGER DEFAULT 0);
CREATE TABLE items (
  id INTEGER PRIMARY KEY, domain INTEGER, name BLOB, pairs BLOB, UNIQUE (domain, name));
CREATE INDEX items_by_age ON items (domain);
CREATE TABLE names (
  domain INTEGER, name BLOB, uses INTEGER, PRIMARY KEY (domain, name)) WITHOUT ROWID;
CREATE TABLE indexes (id INTEGER PRIMARY KEY, domain INTEGER, name BLOB, UNIQUE (domain, name));
CREATE TABLE entries (
  index_id INTEGER, value BLOB, rank INTEGER, multivalued INTEGER,
  PRIMARY KEY (index_id, value, rank)) WITHOUT ROWID;
CREATE INDEX multivalued_entries ON entries (index_id, value, rank) WHERE multivalued;

-- Domain "abc": item "i" has k=1 and k=3, and item "j" has e= and k=2.
INSERT INTO domains VALUES (1, x'616263', -1, 2, 2, 2, 2, 4, 3);
INSERT INTO items VALUES (1, 1, x'69', x'01006b01003101006b010033'),
                         (2, 1, x'6a', x'010065000001006b010032');
INSERT INTO names VALUES (1, x'65', 1), (1, x'6b', 2);
INSERT INTO indexes VALUES (1, 1, x'6b');
INSERT INTO entries VALUES (1, x'31', -1, 1), (1, x'32', -2, 0), (1, x'33', -1, 1);
