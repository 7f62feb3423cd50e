tercet_tests(model tercet::model)
