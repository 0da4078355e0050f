// Package gitea has only tests: the manual's workflows under act, a real runner, with Gitea, a real forge.
// They skip unless TEST_GITEA and TEST_ACT name those programs, as ".ci/run forge" does.
package gitea
