-- +goose Up

-- Written by store.NewRoutine from the ledger's statements.
-- +goose StatementBegin
CREATE OR REPLACE FUNCTION deal_v1(text, text, bigint, bigint, bigint[], text[], bigint[], bigint[], text[], bigint[], text[], bigint[], bigint[], bigint[], bigint[], bigint[], bigint[], bigint[], bigint[], text[], text[], bigint[], boolean[], boolean[], bigint[], bigint[], text[], text[], text[], bigint[], bigint[], bigint[], text[], bigint[], bigint[], bigint[], bigint[], bigint[], bigint[], bigint[], bigint[], text[], bigint[], bigint[], text[], bigint[], bigint[], text[], bigint[], text[], text[], bigint[], text[], text[], bigint[], text[], bigint[], bigint[], bigint[], bigint[], text[])
RETURNS bigint LANGUAGE plpgsql
SET enable_seqscan = off SET enable_indexonlyscan = off SET jit = off SET plan_cache_mode = force_generic_plan SET lock_timeout = '100ms'
AS $routine$
DECLARE
	schemas ALIAS FOR $1;
	assumed_incarnation ALIAS FOR $2;
	assumed_us ALIAS FOR $3;
	shift_us ALIAS FOR $4;
	actual_us bigint;
BEGIN
	PERFORM set_config('search_path', schemas, true), set_config('synchronous_commit', CASE current_setting('synchronous_commit')
	WHEN 'remote_write' THEN 'remote_write' WHEN 'remote_apply' THEN 'remote_apply' ELSE 'on' END, true);
	IF current_setting('transaction_isolation') <> 'read committed' THEN
		RETURN NULL;
	END IF;
	IF $5 IS NOT NULL THEN
		IF EXISTS (SELECT user_hash, erased, reason FROM restrictions WHERE user_hash = ANY(ARRAY(SELECT r.hash FROM (SELECT unnest($5) AS hash) AS r)) FOR KEY SHARE) THEN
			RETURN NULL;
		END IF;
	END IF;
	IF $6 IS NOT NULL THEN
		IF (SELECT count(*) FROM (SELECT FROM (SELECT unnest($6) AS id, unnest($7) AS version) AS r JOIN campaigns ON campaigns.public_id BETWEEN r.id AND r.id WHERE campaigns.version = r.version
		ORDER BY r.id COLLATE "C" FOR NO KEY UPDATE OF campaigns) AS locked) <> cardinality($6) THEN
			RETURN NULL;
		END IF;
	END IF;
	IF $8 IS NOT NULL THEN
		IF (SELECT count(*) FROM (SELECT FROM (SELECT unnest($8) AS id, unnest($9) AS public_id, unnest($10) AS version, unnest($11) AS state, unnest($12) AS grabbed_count, unnest($13) AS grabbed_amount, unnest($14) AS refunded_amount, unnest($15) AS best_seat, unnest($16) AS best_amount, unnest($17) AS closed_us) AS r JOIN packets AS p ON p.id BETWEEN r.id AND r.id
		WHERE (p.public_id, p.version, p.state, p.grabbed_count, p.grabbed_amount, p.refunded_amount, p.best_seat, p.best_amount, p.closed_us)
			IS NOT DISTINCT FROM (r.public_id, r.version, r.state, r.grabbed_count, r.grabbed_amount, r.refunded_amount, r.best_seat, r.best_amount, r.closed_us)
		ORDER BY r.id FOR NO KEY UPDATE OF p) AS locked) <> cardinality($8) THEN
			RETURN NULL;
		END IF;
	END IF;

	actual_us := (extract(epoch FROM clock_timestamp()) * 1000000)::bigint + shift_us;
	IF actual_us < assumed_us OR actual_us >= assumed_us + 1000000 OR extract(epoch FROM pg_postmaster_start_time())::text || pg_relation_filepath('packets') <> assumed_incarnation THEN
		RETURN NULL;
	END IF;
	IF $18 IS NOT NULL THEN
		INSERT INTO records (id, packet_key, user_id, currency, amount, credited, contender, attempt, grabbed_us) SELECT * FROM (SELECT unnest($18) AS id, unnest($19) AS packet_key, unnest($20) AS user_id, unnest($21) AS currency, unnest($22) AS amount, unnest($23) AS credited, unnest($24) AS contender, unnest($25) AS attempt, unnest(array_replace($26, assumed_us, actual_us)) AS grabbed_us) AS r;
	END IF;
	IF $27 IS NOT NULL THEN
		INSERT INTO wallets (id, user_id, currency, balance) SELECT * FROM (SELECT unnest($27) AS id, unnest($28) AS user_id, unnest($29) AS currency, unnest($30) AS amount) AS r WHERE true
		ON CONFLICT (id) DO UPDATE SET balance = wallets.balance + excluded.balance;
	END IF;
	IF $31 IS NOT NULL THEN
		UPDATE packets SET version = r.version, state = r.state, grabbed_count = r.grabbed_count,
			grabbed_amount = r.grabbed_amount, refunded_amount = r.refunded_amount, best_seat = r.best_seat,
			best_amount = r.best_amount, closed_us = r.closed_us, due_us = nullif(r.due_us, 0)
		FROM (SELECT unnest($31) AS id, unnest($32) AS version, unnest($33) AS state, unnest($34) AS grabbed_count, unnest($35) AS grabbed_amount, unnest($36) AS refunded_amount, unnest($37) AS best_seat, unnest($38) AS best_amount, unnest(array_replace($39, assumed_us, actual_us)) AS closed_us, unnest($40) AS due_us) AS r WHERE packets.id BETWEEN r.id AND r.id;
	END IF;
	IF $41 IS NOT NULL THEN
		INSERT INTO events (packet_key, kind, first_seat, run_length, nonce, occurred_us, credited_in)
		SELECT packet_key, kind, first_seat, run_length, nonce, occurred_us, nullif(credited_in, '') FROM (SELECT unnest($41) AS packet_key, unnest($42) AS kind, unnest($43) AS first_seat, unnest($44) AS run_length, unnest($45) AS credited_in, unnest($46) AS nonce, unnest(array_replace($47, assumed_us, actual_us)) AS occurred_us) AS r;
	END IF;
	IF $48 IS NOT NULL THEN
		UPDATE campaigns SET version = r.version, state = r.state FROM (SELECT unnest($48) AS id, unnest($49) AS version, unnest($50) AS state) AS r WHERE campaigns.public_id BETWEEN r.id AND r.id;
	END IF;
	IF $51 IS NOT NULL THEN
		UPDATE rounds SET version = r.version, state = r.state, tallies = r.tallies, due_us = nullif(r.due_us, 0)
		FROM (SELECT unnest($51) AS id, unnest($52) AS version, unnest($53) AS state, unnest($54) AS tallies, unnest($55) AS due_us) AS r WHERE rounds.id BETWEEN r.id AND r.id;
	END IF;
	IF $56 IS NOT NULL THEN
		INSERT INTO draws (id, record_key, amount, drawn_us, round_number, currency) SELECT * FROM (SELECT unnest($56) AS id, unnest($57) AS record_key, unnest($58) AS amount, unnest(array_replace($59, assumed_us, actual_us)) AS drawn_us, unnest($60) AS round_number, unnest($61) AS currency) AS r;
	END IF;

	IF clock_timestamp() > statement_timestamp() + interval '3500 ms' THEN
		RAISE query_canceled USING MESSAGE = 'the writes took too long';
	END IF;
	RETURN actual_us;
END
$routine$;
GRANT EXECUTE ON FUNCTION deal_v1 TO PUBLIC;
-- +goose StatementEnd
