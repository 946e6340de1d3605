package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"

	"github.com/tablescope/tablescope/shared/config"
	"github.com/tablescope/tablescope/shared/store"
	"github.com/tablescope/tablescope/shared/store/directory"
	"github.com/tablescope/tablescope/shared/store/s3"
)

func (a *app) chosenStore() string { return cmp.Or(a.store, os.Getenv(config.StoreVariable)) }

func (a *app) storeLocation() (string, error) {
	if location := a.chosenStore(); location != "" {
		return location, nil
	}
	return dataFolder()
}

// storeNeed says whether a command can do without anything that was kept before.
type storeNeed bool

const (
	mustExist storeNeed = false
	mayBeNew  storeNeed = true
)

func mayBeNewIf(adds bool) storeNeed { return storeNeed(adds) }

func (a *app) openStore(ctx context.Context, need storeNeed) (store.Store, error) {
	location, err := a.storeLocation()
	switch {
	case err != nil:
		return nil, err
	case strings.HasPrefix(location, s3.Scheme):
		account, err := awsAccount(ctx, "")
		if err != nil {
			return nil, err
		}
		return s3.Open(account, location)
	case strings.Contains(location, "://"):
		return nil, errors.New("the store must be a folder or s3://BUCKET/PREFIX")
	}
	if err := a.lacksStore(need); err != nil {
		return nil, err
	}
	return directory.Open(location)
}

// lacksStore keeps a mistyped folder from looking like a store in which all is well.
func (a *app) lacksStore(need storeNeed) error {
	if location := a.chosenStore(); need == mustExist && location != "" && !strings.Contains(location, "://") && directory.IsNone(location) {
		return fmt.Errorf("there is no store in %s; correct --store or %s, or make a first run with tablescope profile SOURCE", location, config.StoreVariable)
	}
	return nil
}

// dataFolder is tablescope's folder in the user's data directory.
func dataFolder() (string, error) {
	base, err := os.Getenv("XDG_DATA_HOME"), error(nil)
	switch {
	case base != "":
	case runtime.GOOS == "darwin" || runtime.GOOS == "windows":
		base, err = os.UserConfigDir()
	default:
		base, err = os.UserHomeDir()
		base = filepath.Join(base, ".local", "share")
	}
	if err != nil {
		return "", fmt.Errorf("there is no default store, as %w; choose one with --store or %s", err, config.StoreVariable)
	}
	return filepath.Join(base, "tablescope"), nil
}

// awsAccount loads the usual AWS settings. A region that is not empty overrides theirs.
func awsAccount(ctx context.Context, region string) (aws.Config, error) {
	account, err := awsconfig.LoadDefaultConfig(ctx, awsconfig.WithRegion(region))
	if err == nil && account.Region == "" {
		err = errors.New("no AWS region is set; set AWS_REGION, or choose a profile that has one with AWS_PROFILE")
	}
	return account, err
}
