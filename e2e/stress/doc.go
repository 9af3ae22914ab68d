// Package stress holds the long trials of the built program: an hour of use, a thousand kills, a full disk and
// the limits. They run only with -stress, which `make stress` passes.
package stress
