package agent

import "zqagent/internal/risk"

// Protections stop buys after losses. Each is off at zero, and none stops an exit.
type Protections = risk.Protections
