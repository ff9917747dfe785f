package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"zqagent/internal/app"
	"zqagent/internal/app/doctor"
	"zqagent/internal/plain"
)

func newDoctor(c *cli) *cobra.Command {
	cmd := &cobra.Command{
		Use: "doctor", Short: "Check the node, vault, markets, Redis and model, and say how to mend what fails",
		Long: `It signs nothing and changes no state, so it is safe beside a running agent. Checking the model
costs one short call, which the daily budget counts. The exit status is 1 if any check fails.`,
		Example: `zqagent doctor -c config.yaml
ZQ_DRY_RUN=false zqagent doctor -c config.yaml     # before going live
zqagent doctor --notify --no-model`,
	}
	noModel := cmd.Flags().Bool("no-model", false, "do not call the model")
	notify := cmd.Flags().Bool("notify", false, "send a test message to each chat service and webhook")
	return c.configured(cmd, func(ctx context.Context, a *app.App, _ []string) error {
		checks, failure := c.examine(ctx, a, doctor.Examination{Model: !*noModel, Notify: *notify})
		if ctx.Err() != nil {
			return failure
		}
		return cmp.Or(c.report(map[string]any{"ok": failure == nil, "checks": checks}, func(io.Writer) {}), failure)
	})
}

// examine runs the checks, and writes each as it is made unless the output is JSON.
func (c *cli) examine(ctx context.Context, a *app.App, exam doctor.Examination) (checks []doctor.Check, _ error) {
	var failed []string
	doctor.Run(ctx, a, exam, func(check doctor.Check) {
		checks = append(checks, check)
		if check.Result == doctor.Fail {
			failed = append(failed, check.Name)
		}
		if !c.json {
			writeCheck(c.stdout, check)
		}
	})
	switch {
	case ctx.Err() != nil:
		return checks, errors.New("interrupted before every check was made")
	case len(failed) > 0:
		return checks, fmt.Errorf("%d of %d checks failed (%s); each has its remedy", len(failed),
			len(checks), strings.Join(failed, ", "))
	}
	return checks, nil
}

func writeCheck(w io.Writer, check doctor.Check) {
	result := check.Result
	if result == doctor.Fail {
		result = "FAIL"
	}
	fmt.Fprintf(w, "%s  %-18s %s\n", result, plain.Flat(check.Name), plain.Flat(check.Detail))
	if check.Remedy != "" {
		fmt.Fprintf(w, "%24s %s\n", "remedy:", plain.Flat(check.Remedy))
	}
}
