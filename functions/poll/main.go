// The poll function reads, from within the private network, what has changed in DolphinScheduler. The pipeline function calls it, and applies its answer.
package main

import (
	"context"
	_ "time/tzdata" // Lambda's runtime has no zones

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/tablescope/tablescope/shared/cloud"
	"github.com/tablescope/tablescope/shared/cloud/login"
	"github.com/tablescope/tablescope/shared/pipeline/dolphin"
	"github.com/tablescope/tablescope/shared/secret"
	"github.com/tablescope/tablescope/shared/workflow"
)

type poller struct {
	*workflow.Steps
	fetch secret.Fetch
}

func (p poller) poll(ctx context.Context, _ struct{}) (*dolphin.Page, error) {
	settings := p.Stack.Pipelines
	token, err := p.fetch(ctx, settings.DolphinSecret)
	if err != nil {
		return nil, err
	}
	client, err := dolphin.NewClient(settings.DolphinURL, token, settings.APIZone)
	if err != nil {
		return nil, err
	}
	return client.Next(ctx, p.Store, dolphin.LambdaPage)
}

func main() {
	cloud.Serve(poller.poll, func(account aws.Config, steps *workflow.Steps) poller { return poller{steps, login.Fetch(account)} })
}
