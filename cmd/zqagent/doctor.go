package main

import (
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
		var checks []doctor.Check
		var failed []string
		doctor.Run(ctx, a, doctor.Examination{Model: !*noModel, Notify: *notify}, func(check doctor.Check) {
			checks = append(checks, check)
			if check.Result == doctor.Fail {
				failed = append(failed, check.Name)
			}
			if !c.json {
				writeCheck(c.stdout, check)
			}
		})
		if ctx.Err() != nil {
			return errors.New("interrupted before every check was made")
		}
		err := c.report(map[string]any{"ok": len(failed) == 0, "checks": checks}, func(io.Writer) {})
		if err == nil && len(failed) > 0 {
			err = fmt.Errorf("%d of %d checks failed (%s); each has its remedy", len(failed),
				len(checks), strings.Join(failed, ", "))
		}
		return err
	})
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
