sdbs_python_test(boto3)
