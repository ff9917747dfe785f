// Package compat checks that today's code keeps what each release promised. It
// holds only tests.
//
// Each folder of testdata was recorded from one release: its commands, settings,
// routes and JSON, its strategies and backtest results, its contracts' bytecode,
// and the Redis and the guard's file that it wrote.
//
// The tests compare today's code with every folder. Additions pass. A difference that is
// meant goes in intended_test.go, with its reason; the recordings are never edited.
//
// To add a release, check it out in another folder and run
//
//	make record-release RELEASE=<name> TREE=<folder>
package compat
