package hashnode

import (
	"regexp"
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
	Articles:   articles,
	ExampleURL: "https://you.hashnode.dev/hello-world",
	Tools: platform.Tools{
		Keys:       []platform.Key{{Name: "cuid"}, {Name: "articleId"}},
		SlugBeside: []string{"datePublished", "domain"},
		Action:     regexp.MustCompile(`(?i)hashnode`),
	},
	Layout: &platform.Layout{
		Recognize: recognizeFile,
		Backup:    &platform.Backup{FileName: backupName, IDKey: "cuid", DateKey: "datePublished"},
	},
	Export: &platform.Export{HomeKey: "domain", SendsSlug: true},
	// Two minutes cover a request that the server is still working on.
	Settle: 2*time.Minute + skew,
	New:    newClient,
}

// backupName matches the names that Hashnode gives the files of a backup.
var backupName = regexp.MustCompile(`^(draft-)?(c[a-z0-9]{24}|[0-9a-f]{24})$`)

func recognizeFile(f platform.File) platform.Likeness {
	if f.Front.Get("cuid") != nil || f.Front.Get("domain").String() != "" && f.Slug != "" || backupName.MatchString(f.Name) {
		return platform.Certain
	}
	return platform.Unlike
}
