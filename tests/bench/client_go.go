// client_go URL NAME VALUE...: the workload of canned.py, through AWS's SDK for Go.
package main

import (
	"fmt"
	"log"
	"net/http"
	"os"
	"strings"

	"github.com/aws/aws-sdk-go/aws"
	"github.com/aws/aws-sdk-go/aws/credentials"
	"github.com/aws/aws-sdk-go/aws/session"
	sdb "github.com/aws/aws-sdk-go/service/simpledb"
)

func calls(client *sdb.SimpleDB, pairs []string) map[string]func() error {
	domain, item, yes := aws.String("bench_A"), aws.String("1A"), aws.Bool(true)
	expression := aws.String("select * from `bench_A` limit 250")
	var attributes []*sdb.ReplaceableAttribute
	var items []*sdb.ReplaceableItem

	for i := 0; i < len(pairs); i += 2 {
		attributes = append(attributes,
			&sdb.ReplaceableAttribute{Name: &pairs[i], Value: &pairs[i+1], Replace: yes})
	}
	for i := 0; i < 25; i++ {
		items = append(items,
			&sdb.ReplaceableItem{Name: aws.String(fmt.Sprint(10000+i, "A")), Attributes: attributes})
	}
	return map[string]func() error{
		"put": func() error {
			_, err := client.PutAttributes(
				&sdb.PutAttributesInput{DomainName: domain, ItemName: item, Attributes: attributes})
			return err
		},
		"get": func() error {
			_, err := client.GetAttributes(
				&sdb.GetAttributesInput{DomainName: domain, ItemName: item, ConsistentRead: yes})
			return err
		},
		"batch": func() error {
			_, err := client.BatchPutAttributes(
				&sdb.BatchPutAttributesInput{DomainName: domain, Items: items})
			return err
		},
		"select": func() error {
			_, err := client.Select(&sdb.SelectInput{SelectExpression: expression, ConsistentRead: yes})
			return err
		},
	}
}

func main() {
	// Given an empty endpoint, the SDK would go to AWS.
	if len(os.Args) < 2 || !strings.HasPrefix(os.Args[1], "http://127.0.0.1:") {
		log.Fatal("give a loopback URL, then names and values")
	}
	operations := calls(sdb.New(session.Must(session.NewSession(&aws.Config{
		Endpoint:    &os.Args[1],
		Region:      aws.String("us-east-1"),
		Credentials: credentials.NewStaticCredentials("test", "test", ""),
		HTTPClient:  &http.Client{Transport: &http.Transport{Proxy: nil}},
		MaxRetries:  aws.Int(0),
	}))), os.Args[2:])

	for {
		var operation string
		var count, inFlight int

		if _, err := fmt.Scanln(&operation, &count, &inFlight); err != nil {
			return
		}
		for ; count > 0; count-- {
			if err := operations[operation](); err != nil {
				log.Fatal(err)
			}
		}
		fmt.Println("done")
	}
}
