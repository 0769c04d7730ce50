package cli

import (
	"context"
	"errors"

	"hongbao/internal/app"
)

type migrateCommand struct{ app.Storage }

func (c *migrateCommand) Run(ctx context.Context, out console) error {
	db, version, err := c.OpenMigrated(ctx)
	if err != nil {
		return err
	}
	return errors.Join(out.printf("The database is at version %d.\n", version), db.Close())
}
