package hashnode

import (
	"time"

	"github.com/org/omni-publish/pkg/internal/platform"
)

// Profile describes Hashnode.
var Profile = &platform.Profile{
	Name:  "hashnode",
	Title: "Hashnode",
	Secret: platform.Field{
		Name:    "token",
		Help:    "A Hashnode personal access token, from https://hashnode.com/settings/developer.",
		Aliases: []string{"HASHNODE_API_KEY", "HASHNODE_PAT"},
	},
	Fields: []platform.Field{
		{
			Name:    "publication",
			Help:    "The publication's id, host or URL; not needed if you have only one.",
			Aliases: []string{"HASHNODE_PUBLICATION_ID"},
		},
		{Name: "url", Default: "https://gql-beta.hashnode.com", Help: "The address of Hashnode's GraphQL API."},
	},
	Articles: articles,
	// Two minutes cover a request that the server is still working on.
	Settle: 2*time.Minute + skew,
	New:    newClient,
}
