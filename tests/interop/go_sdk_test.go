// AWS's SDK for Go can use all ten actions of the mock, with conditions, paging and errors.
package interop

import (
	"bufio"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"sort"
	"strings"
	"syscall"
	"testing"

	"github.com/aws/aws-sdk-go/aws"
	"github.com/aws/aws-sdk-go/aws/awserr"
	"github.com/aws/aws-sdk-go/aws/credentials"
	"github.com/aws/aws-sdk-go/aws/session"
	sdb "github.com/aws/aws-sdk-go/service/simpledb"
)

var domain = aws.String("abc")

// A test, and its client for a mock of its own.
type fixture struct {
	*testing.T
	client *sdb.SimpleDB
}

// startMock returns the URL of a server that lasts as long as the test.
func startMock(t *testing.T, flags []string) string {
	mock := exec.Command(filepath.Join(os.Getenv("SDBS_BIN_DIR"), "sdbshard-mock"), flags...)
	mock.Stderr = os.Stderr
	stdout, err := mock.StdoutPipe()
	if err == nil {
		err = mock.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		mock.Process.Signal(syscall.SIGTERM)
		if err := mock.Wait(); err != nil {
			t.Error("sdbshard-mock:", err)
		}
	})
	// Given an empty endpoint, the SDK would go to AWS.
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	if !strings.HasPrefix(line, "http://127.0.0.1:") {
		t.Fatalf("sdbshard-mock printed %q", line)
	}
	return strings.TrimSpace(line)
}

func connect(t *testing.T, flags ...string) fixture {
	return fixture{t, sdb.New(session.Must(session.NewSession(&aws.Config{
		Endpoint:    aws.String(startMock(t, flags)),
		Region:      aws.String("us-east-1"),
		Credentials: credentials.NewStaticCredentials("test", "test", ""),
		HTTPClient:  &http.Client{Transport: &http.Transport{Proxy: nil}},
		MaxRetries:  aws.Int(0),
	})))}
}

// withDomain connects, and creates the domain "abc".
func withDomain(t *testing.T, flags ...string) fixture {
	f := connect(t, flags...)
	f.ok(f.createDomain(*domain))
	return f
}

func (f fixture) ok(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f fixture) equal(got, want interface{}) {
	f.Helper()
	if !reflect.DeepEqual(got, want) {
		f.Fatalf("got %#v, want %#v", got, want)
	}
}

// refused returns the request ID.
func (f fixture) refused(err error, status int, code string) string {
	f.Helper()
	var failure awserr.RequestFailure
	if !errors.As(err, &failure) {
		f.Fatalf("got %v, want %s", err, code)
	}
	f.equal(failure.Code(), code)
	f.equal(failure.StatusCode(), status)
	f.equal(len(failure.RequestID()), len("314b39c0-2bce-74d5-9ef9-b79e335ba68c"))
	return failure.RequestID()
}

// Pairs are written "name=value". In a delete, "name" stands for all of its values.
func toPut(replace bool, pairs ...string) (list []*sdb.ReplaceableAttribute) {
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		list = append(list, &sdb.ReplaceableAttribute{Name: &name, Value: &value, Replace: &replace})
	}
	return list
}

func toDelete(pairs ...string) (list []*sdb.DeletableAttribute) {
	for _, pair := range pairs {
		name, value, hasValue := strings.Cut(pair, "=")
		attribute := &sdb.DeletableAttribute{Name: &name}
		if hasValue {
			attribute.Value = &value
		}
		list = append(list, attribute)
	}
	return list
}

func show(attributes []*sdb.Attribute) string {
	var pairs []string
	for _, attribute := range attributes {
		pairs = append(pairs, *attribute.Name+"="+*attribute.Value)
	}
	sort.Strings(pairs)
	return strings.Join(pairs, " ")
}

func (f fixture) createDomain(name string) error {
	_, err := f.client.CreateDomain(&sdb.CreateDomainInput{DomainName: &name})
	return err
}

func (f fixture) put(item string, expected *sdb.UpdateCondition, pairs []*sdb.ReplaceableAttribute) error {
	_, err := f.client.PutAttributes(&sdb.PutAttributesInput{
		DomainName: domain, ItemName: &item, Attributes: pairs, Expected: expected})
	return err
}

func (f fixture) remove(item string, expected *sdb.UpdateCondition, pairs ...string) error {
	_, err := f.client.DeleteAttributes(&sdb.DeleteAttributesInput{
		DomainName: domain, ItemName: &item, Attributes: toDelete(pairs...), Expected: expected})
	return err
}

// putLetters writes, in one batch, an item for each letter, whose "n" is its position.
func (f fixture) putLetters(letters string) error {
	batch := &sdb.BatchPutAttributesInput{DomainName: domain}
	for n, letter := range letters {
		batch.Items = append(batch.Items, &sdb.ReplaceableItem{
			Name: aws.String(string(letter)), Attributes: toPut(false, fmt.Sprint("n=", n), "k=v")})
	}
	_, err := f.client.BatchPutAttributes(batch)
	return err
}

func (f fixture) get(item string, names ...string) string {
	f.Helper()
	input := &sdb.GetAttributesInput{DomainName: domain, ItemName: &item, ConsistentRead: aws.Bool(true)}
	// The SDK sends a list that is empty but not nil as "AttributeName=", an empty name.
	if len(names) > 0 {
		input.AttributeNames = aws.StringSlice(names)
	}
	reply, err := f.client.GetAttributes(input)
	f.ok(err)
	return show(reply.Attributes)
}

// pages gives each page as its items, such as "a(k=v n=0)b(k=v n=1)".
func (f fixture) pages(expression string) (pages []string) {
	f.Helper()
	input := &sdb.SelectInput{SelectExpression: &expression, ConsistentRead: aws.Bool(true)}
	f.ok(f.client.SelectPages(input, func(reply *sdb.SelectOutput, _ bool) bool {
		page := ""
		for _, item := range reply.Items {
			page += fmt.Sprintf("%s(%s)", *item.Name, show(item.Attributes))
		}
		pages = append(pages, page)
		return true
	}))
	return pages
}

func TestDomainsAreCreatedListedInPagesAndDeleted(t *testing.T) {
	f := withDomain(t)
	for _, name := range []string{"d-1", "d.2", "d_3", "d-1"} {
		f.ok(f.createDomain(name))
	}
	_, err := f.client.DeleteDomain(&sdb.DeleteDomainInput{DomainName: domain})
	f.ok(err)

	var names []string
	var sizes []int
	input := &sdb.ListDomainsInput{MaxNumberOfDomains: aws.Int64(2)}
	f.ok(f.client.ListDomainsPages(input, func(page *sdb.ListDomainsOutput, _ bool) bool {
		names = append(names, aws.StringValueSlice(page.DomainNames)...)
		sizes = append(sizes, len(page.DomainNames))
		return true
	}))
	sort.Strings(names)
	f.equal(names, []string{"d-1", "d.2", "d_3"})
	f.equal(sizes, []int{2, 1})
}

func TestMetadataCountsBytesAndDistinctNames(t *testing.T) {
	f := withDomain(t)
	f.ok(f.put("one", nil, toPut(false, "name=é", "name=xyz", "k=")))
	f.ok(f.put("four", nil, toPut(false, "name=é")))
	totals, err := f.client.DomainMetadata(&sdb.DomainMetadataInput{DomainName: domain})
	f.ok(err)
	f.equal([]int64{*totals.ItemCount, *totals.ItemNamesSizeBytes}, []int64{2, 7})
	f.equal([]int64{*totals.AttributeNameCount, *totals.AttributeNamesSizeBytes}, []int64{2, 5})
	f.equal([]int64{*totals.AttributeValueCount, *totals.AttributeValuesSizeBytes}, []int64{4, 7})
}

func TestTextSurvivesSigningAndXML(t *testing.T) {
	f := withDomain(t)
	for _, text := range []string{"é中😀", `<&>"' +*~%41/`, " a\tb\n", strings.Repeat("é", 512)} {
		f.ok(f.put(text, nil, toPut(false, text+"="+text)))
		f.equal(f.get(text, text), text+"="+text)
	}
}

func TestValuesAreAddedReplacedAndDeleted(t *testing.T) {
	f := withDomain(t)
	f.ok(f.put("i", nil, toPut(false, "a=1", "b=1", "c=")))
	f.ok(f.put("i", nil, toPut(false, "a=2")))
	f.ok(f.put("i", nil, toPut(true, "b=2", "b=3")))
	f.equal(f.get("i"), "a=1 a=2 b=2 b=3 c=")
	f.equal(f.get("i", "a", "c", "absent"), "a=1 a=2 c=")
	f.ok(f.remove("i", nil, "a=1", "b"))
	f.equal(f.get("i"), "a=2 c=")
	f.ok(f.remove("i", nil))
	f.equal(f.get("i"), "")
}

func TestBatchesPutAndDelete(t *testing.T) {
	f := withDomain(t)
	f.ok(f.putLetters("abcd"))
	_, err := f.client.BatchDeleteAttributes(&sdb.BatchDeleteAttributesInput{
		DomainName: domain,
		Items: []*sdb.DeletableItem{
			{Name: aws.String("a")},
			{Name: aws.String("b"), Attributes: toDelete("n")},
			{Name: aws.String("c"), Attributes: toDelete("k=v", "n=other")},
		}})
	f.ok(err)
	f.equal([]string{f.get("a"), f.get("b"), f.get("c"), f.get("d")},
		[]string{"", "k=v", "n=2", "k=v n=3"})
}

func TestConditionsGuardPutsAndDeletes(t *testing.T) {
	is := func(name, value string) *sdb.UpdateCondition {
		return &sdb.UpdateCondition{Name: &name, Value: &value}
	}
	isNew := &sdb.UpdateCondition{Name: aws.String("v"), Exists: aws.Bool(false)}
	f := withDomain(t)
	f.ok(f.put("i", isNew, toPut(false, "v=1", "m=1", "m=2")))
	f.ok(f.put("i", is("v", "1"), toPut(true, "v=2")))

	f.refused(f.put("i", isNew, toPut(true, "v=3")), 409, "ConditionalCheckFailed")
	f.refused(f.put("i", is("m", "1"), toPut(true, "v=3")), 409, "MultiValuedAttribute")
	f.refused(f.remove("i", is("v", "1")), 409, "ConditionalCheckFailed")
	f.refused(f.remove("i", is("absent", "1")), 404, "AttributeDoesNotExist")
	f.equal(f.get("i"), "m=1 m=2 v=2")

	f.ok(f.remove("i", is("v", "2")))
	f.equal(f.get("i"), "")
}

func TestSelectFiltersSortsAndCounts(t *testing.T) {
	f := withDomain(t)
	f.ok(f.putLetters("ebdac"))
	f.equal(f.pages("select * from abc where n = '1'"), []string{"b(k=v n=1)"})
	f.equal(f.pages("select n from abc where n > '1' order by n desc limit 2"),
		[]string{"c(n=4)a(n=3)", "d(n=2)"})
	f.equal(f.pages("select count(*) from abc limit 3"), []string{"Domain(Count=3)", "Domain(Count=2)"})
}

func TestThePaginatorGoesOnPastShortAndEmptyPages(t *testing.T) {
	f := withDomain(t, "--page-items", "2")
	f.ok(f.putLetters("ebdac"))
	f.equal(f.pages("select itemName() from abc where k = 'v' and n >= '0' order by n"),
		[]string{"e()b()", "", "d()a()", "c()"})
}

func TestErrorsCarryAStatusACodeAndARequestID(t *testing.T) {
	f := withDomain(t, "--max-domains", "1", "--domain-bytes", "10")
	f.refused(f.createDomain("a b"), 400, "InvalidParameterValue")
	f.refused(f.createDomain("second"), 409, "NumberDomainsExceeded")
	f.refused(f.putLetters("abcdefghijklmnopqrstuvwxyz"), 409, "NumberSubmittedItemsExceeded")
	f.refused(f.putLetters("abcde"), 409, "NumberDomainBytesExceeded")
	f.refused(f.putLetters("aa"), 400, "DuplicateItemName")

	_, err := f.client.Select(&sdb.SelectInput{SelectExpression: aws.String("select <&>")})
	f.refused(err, 400, "InvalidQueryExpression")
	_, err = f.client.ListDomains(&sdb.ListDomainsInput{NextToken: aws.String("nonsense")})
	first := f.refused(err, 400, "InvalidNextToken")
	_, err = f.client.DomainMetadata(&sdb.DomainMetadataInput{DomainName: aws.String("absent")})
	if f.refused(err, 400, "NoSuchDomain") == first {
		t.Error("two requests have the ID", first)
	}
}

func TestBadCredentialsAndServerFaults(t *testing.T) {
	for _, c := range []struct {
		flag   string
		status int
		code   string
	}{
		{"--credentials=test:other", 403, "SignatureDoesNotMatch"},
		{"--credentials=other:test", 403, "InvalidClientTokenId"},
		{"--clock-skew-ms=3600000", 400, "RequestExpired"},
		{"--fault=500=1", 500, "InternalError"},
		{"--fault=503=1", 503, "ServiceUnavailable"},
	} {
		f := connect(t, c.flag)
		f.refused(f.createDomain("abc"), c.status, c.code)
	}
}
