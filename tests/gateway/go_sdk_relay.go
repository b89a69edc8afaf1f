// Makes calls with AWS's SDK for Go: each line of stdin is one in JSON, and gets a line of answer.
package main

import (
	"encoding/json"
	"errors"
	"io"
	"log"
	"net/http"
	"os"
	"reflect"
	"strings"

	"github.com/aws/aws-sdk-go/aws"
	"github.com/aws/aws-sdk-go/aws/awserr"
	"github.com/aws/aws-sdk-go/aws/credentials"
	"github.com/aws/aws-sdk-go/aws/session"
	"github.com/aws/aws-sdk-go/service/simpledb"
)

type call struct {
	URL    string
	Action string
	Input  json.RawMessage
}

type answer struct {
	Status int         `json:"status"`
	Code   *string     `json:"code"`
	Output interface{} `json:"output"`
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func perform(shared *session.Session, c call) answer {
	// Given an empty endpoint, the SDK would go to AWS.
	if !strings.HasPrefix(c.URL, "http://127.0.0.1:") {
		log.Fatalf("%q is not on loopback", c.URL)
	}
	client := simpledb.New(shared, &aws.Config{Endpoint: &c.URL})
	method := reflect.ValueOf(client).MethodByName(c.Action)
	input := reflect.New(method.Type().In(0).Elem())
	check(json.Unmarshal(c.Input, input.Interface()))

	results := method.Call([]reflect.Value{input})
	err, _ := results[1].Interface().(error)
	var refusal awserr.RequestFailure
	if errors.As(err, &refusal) {
		return answer{refusal.StatusCode(), aws.String(refusal.Code()), struct{}{}}
	}
	check(err)
	return answer{http.StatusOK, nil, results[0].Interface()}
}

func main() {
	shared := session.Must(session.NewSession(&aws.Config{
		Region:                 aws.String("us-east-1"),
		Credentials:            credentials.NewStaticCredentials("test", "test", ""),
		HTTPClient:             &http.Client{Transport: &http.Transport{Proxy: nil}},
		MaxRetries:             aws.Int(0),
		DisableParamValidation: aws.Bool(true),
	}))
	calls, answers := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout)
	for {
		var c call
		err := calls.Decode(&c)
		if err == io.EOF {
			return
		}
		check(err)
		check(answers.Encode(perform(shared, c)))
	}
}
