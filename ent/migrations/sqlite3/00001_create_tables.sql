-- +goose Up

CREATE TABLE bookmarks (
  id text NOT NULL,
  position integer NOT NULL DEFAULT (0),
  holder text NOT NULL DEFAULT (''),
  held_until_us integer NOT NULL DEFAULT (0),
  PRIMARY KEY (id)
);

CREATE TABLE entries (
  id integer NOT NULL PRIMARY KEY AUTOINCREMENT,
  user_id text NOT NULL,
  currency text NOT NULL,
  kind text NOT NULL,
  amount integer NOT NULL,
  packet_key integer NULL,
  idempotency_key text NULL,
  created_us integer NOT NULL
);
CREATE UNIQUE INDEX entry_idempotency_key_user_id_kind ON entries (idempotency_key, user_id, kind) WHERE idempotency_key IS NOT NULL;
CREATE INDEX entry_user_id_currency_created_us_id ON entries (user_id, currency, created_us, id);

CREATE TABLE events (
  id integer NOT NULL PRIMARY KEY AUTOINCREMENT,
  packet_key integer NOT NULL,
  first_seat integer NOT NULL,
  run_length integer NOT NULL,
  occurred_us integer NOT NULL,
  position integer NOT NULL DEFAULT (0),
  kind text NOT NULL
);
CREATE INDEX event_position_id ON events (position, id);

CREATE TABLE packets (
  id integer NOT NULL PRIMARY KEY AUTOINCREMENT,
  public_id text NOT NULL,
  sender_id text NOT NULL,
  group_id text NULL,
  kind text NOT NULL,
  funding text NOT NULL,
  currency text NOT NULL,
  greeting text NOT NULL,
  has_recipients bool NOT NULL,
  passphrase_mac blob NOT NULL,
  private_records bool NOT NULL,
  idempotency_key text NOT NULL,
  input_hash blob NOT NULL,
  split_algorithm integer NOT NULL,
  seed blob NOT NULL,
  total_amount integer NOT NULL,
  share_count integer NOT NULL,
  min_amount integer NOT NULL,
  max_amount integer NOT NULL,
  created_us integer NOT NULL,
  opens_us integer NOT NULL,
  expires_us integer NOT NULL,
  version integer NOT NULL,
  state text NOT NULL,
  grabbed_count integer NOT NULL DEFAULT (0),
  grabbed_amount integer NOT NULL DEFAULT (0),
  refunded_amount integer NOT NULL DEFAULT (0),
  best_seat integer NOT NULL DEFAULT (0),
  best_amount integer NOT NULL DEFAULT (0),
  closed_us integer NOT NULL DEFAULT (0),
  due_us integer NULL,
  CONSTRAINT packet_not_overdrawn CHECK (grabbed_count <= share_count AND grabbed_amount + refunded_amount <= total_amount)
);
CREATE UNIQUE INDEX packet_public_id ON packets (public_id);
CREATE UNIQUE INDEX packet_sender_id_idempotency_key ON packets (sender_id, idempotency_key);
CREATE INDEX packet_created_us_id ON packets (created_us, id);
CREATE INDEX packet_of_sender ON packets (sender_id, created_us, id, currency, total_amount, refunded_amount);
CREATE INDEX packet_group_id_created_us_id ON packets (group_id, created_us, id) WHERE group_id IS NOT NULL;
CREATE INDEX packet_state_created_us_id ON packets (state, created_us, id);
CREATE INDEX packet_currency_created_us_id ON packets (currency, created_us, id);
CREATE INDEX packet_due_us ON packets (due_us) WHERE due_us IS NOT NULL;

CREATE TABLE recipient_lists (
  id integer NOT NULL,
  user_ids text NOT NULL,
  PRIMARY KEY (id)
);

CREATE TABLE records (
  id integer NOT NULL,
  packet_key integer NOT NULL,
  amount integer NOT NULL,
  grabbed_us integer NOT NULL,
  credited bool NOT NULL,
  contender bool NOT NULL,
  user_id text NOT NULL,
  currency text NOT NULL,
  PRIMARY KEY (id)
);
CREATE UNIQUE INDEX record_packet_key_user_id ON records (packet_key, user_id);
CREATE INDEX record_of_user ON records (user_id, grabbed_us, id, currency, amount, contender) WHERE amount > 0;

CREATE TABLE wallets (
  id text NOT NULL,
  user_id text NOT NULL,
  currency text NOT NULL,
  balance integer NOT NULL,
  PRIMARY KEY (id),
  CONSTRAINT wallet_not_overdrawn CHECK (balance >= 0)
);

INSERT INTO bookmarks (id) VALUES ('feed'), ('webhook');
