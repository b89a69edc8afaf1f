"""The select command."""

import json
import unittest

from tool_case import ServerCase

BY_AGE = "select name from users where age > ? order by age desc"


class Select(ServerCase):
    def setUp(self):
        super().setUp()
        self.create("users", "--domains", "3")
        self.tool("import", "users", self.write("users.csv", "name,age\nAda,36\nO'Hara,52\n"
                                                "José,07\nLin,41\n"))

    @staticmethod
    def names(text):
        return [json.loads(line)["attributes"]["name"][0] for line in text.splitlines()]

    def test_items_come_merged(self):
        self.assertEqual(self.names(self.tool("select", BY_AGE, "10")), ["O'Hara", "Lin", "Ada"])
        self.assertEqual(self.lines("select", "select age from users where name = ?", "O'Hara"),
                         ['{"id":"2C","attributes":{"age":["52"]}}'])

    def test_a_count_is_one_number(self):
        self.assertEqual(self.tool("select", "select count(*) from users where age < '50'"), "3\n")

    def test_another_process_goes_on_from_the_cursor(self):
        out, err = self.run_tool("select", BY_AGE, "", "--page-size", "3")
        self.assertEqual(self.names(out), ["O'Hara", "Lin", "Ada"])
        cursor = err.split()[-1]
        out, err = self.run_tool("select", BY_AGE, "", "--page-size", "3", "--cursor", cursor)
        self.assertEqual((self.names(out), err), (["José"], ""))
        self.fails(["select", BY_AGE, "1", "--cursor", cursor], "another table, query or arguments")

    def test_running_out_of_time_gives_the_cursor_for_the_rest(self):
        self.create("big")
        self.tool("import", "big", "-",
                  stdin=b"".join(b'{"name":%d}\n' % n for n in range(3000)))
        with self.fault("drop-request", "big_A", action="Select", skip=1) as hurry:
            first, err = self.run_tool("select", "select * from big", *hurry, code=1)
        self.assertIn("out of time", err)
        rest = self.tool("select", "select * from big", "--cursor", err.split()[-1])
        self.assertTrue(first and rest)
        self.assertEqual(sorted(map(int, self.names(first + rest))), list(range(3000)))

    def test_a_terminal_gets_a_column_for_each_attribute(self):
        self.tool("put", "users", "1B", "pet=cat", "pet=\x1b[2J")
        self.assertEqual(self.on_terminal("select", "select * from users limit 2").splitlines(),
                         ["ID  age  name    pet", r"1B  36   Ada     \u001B[2J, cat",
                          "2C  52   O'Hara"])

    def test_mistakes_are_named(self):
        self.fails(["select", "select * from users where age > 30"], "character 33", "'quotes'")
        self.fails(["select", "select * from my-users"], "`backticks`")
        self.fails(["select", "select * from nobody"], "no table nobody")
        self.fails(["select", BY_AGE], "no argument")

    def test_a_failed_domain_fails_the_command(self):
        self.mock.boto3_client().delete_domain(DomainName="users_C")
        self.fails(["select", "select * from users"], "users_C", "incomplete")


if __name__ == "__main__":
    unittest.main()
