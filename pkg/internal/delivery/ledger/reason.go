package ledger

// A Code says why a job stands as it does. Code compares these, and package why
// puts them into words.
type Code string

// A Reason is a code and what fills its blank, such as a date or a platform's own words.
type Reason struct {
	Code   Code   `json:"code"`
	Detail string `json:"detail,omitempty"`

	Extra Extra `json:",embed"`
}

// Why a job is skipped.
const (
	OptedOut         Code = "opted_out"
	IsDraft          Code = "draft"  // Detail is the key that makes it one.
	Future           Code = "future" // Detail is its date.
	LeftOut          Code = "left_out"
	OtherAuthor      Code = "other_author"
	IsNote           Code = "note"
	NoPage           Code = "no_page"
	Backlog          Code = "backlog"
	OldBacklog       Code = "old_backlog"
	DraftSaved       Code = "draft_saved"
	Removed          Code = "removed"
	Unlisted         Code = "unlisted"
	LineRemoved      Code = "line_removed"
	LinePosted       Code = "line_posted"
	HasError         Code = "has_error"
	AnnounceOff      Code = "announce_off"
	TooOldToAnnounce Code = "too_old_to_announce"
	ArticleAdopted   Code = "article_adopted"
	SkippedInTriage  Code = "skipped_in_triage"
	AccountRetired   Code = "account_retired"
	Retracted        Code = "retracted"
	AfterPart        Code = "after_part"
	NoThread         Code = "no_thread"
	DateRemoved      Code = "date_removed"
	DatePassed       Code = "date_passed"
	Merged           Code = "merged" // Detail is the other item's id.
)

// Why a job is rejected, retryable, blocked or held. Unless it says otherwise,
// Detail is the whole of the evidence.
const (
	Refused    Code = "refused"
	NotSent    Code = "not_sent"
	Obstacle   Code = "obstacle"  // Something outside the article is missing, such as a setting.
	NoLink     Code = "no_link"   // It has no Detail.
	PageDown   Code = "page_down" // Detail is the page's address.
	Unanswered Code = "unanswered"
	Lookalike  Code = "lookalike"
	// Unverifiable holds a post that may have been made, on a platform that cannot be read.
	Unverifiable Code = "unverifiable"
	// PageMissing blocks what waits for the article's page, or for one of its images.
	PageMissing Code = "page_missing"
	// Copy holds a file whose text is that of another which is still an article.
	Copy Code = "copy"
	// EditedThere holds an update that would undo an edit made on the platform.
	EditedThere Code = "edited_there"
)

// Whether a new post is mailed. Any code but Mails means no.
const (
	Mails            Code = "mails" // Detail is the list.
	NoMailOld        Code = "no_mail_old"
	NoMailPosted     Code = "no_mail_posted"
	NoMailAfterLoss  Code = "no_mail_after_loss"
	NoMailAddedLater Code = "no_mail_added_later"
)

// set makes r the other reason. The same reason keeps what a later release has added to it.
func (r *Reason) set(other Reason) {
	if r.Code != other.Code || r.Detail != other.Detail {
		*r = other
	}
}
