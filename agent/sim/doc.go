// Package sim tests the real agent, books and sender over a simulated chain and
// store, through seeded schedules of faults. It has only tests.
package sim
