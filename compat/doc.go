// Package compat checks that today's code keeps what each release promised. It
// holds only tests.
//
// Each folder of testdata was recorded from one release: its exported Go names,
// its commands, settings, routes and JSON, its backtest results, its contracts'
// bytecode, and a Redis that it wrote. The tests compare today's code with every
// folder. Additions pass. A difference that is meant goes in intended_test.go,
// with its reason; the recordings themselves are never edited.
//
// To add a release, check it out in another folder and run
//
//	make record-release RELEASE=<name> TREE=<folder>
package compat
