-- +goose Up

-- Only Postgres has routines. The two keep the same version numbers.
