// Package dev holds the Go bindings of stand-ins for tokens, pools and feeds.
// Anyone can mint or move them, so they belong on development chains only.
package dev
