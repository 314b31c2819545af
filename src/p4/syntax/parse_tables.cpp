#include "p4/syntax/parser.hpp"

namespace interlock::p4 {

Decl* Parser::table() {
  Decl* decl = named(Decl::Kind::table);
  decl->table = std::make_unique<Table>();
  expect("{");
  while (!accept("}")) table_property(*decl->table);
  return decl;
}

void Parser::table_property(Table& table) {
  annotations();
  const bool constant = accept("const");
  Table::Property property{.at = here(), .name = name(), .constant = constant};
  expect("=");
  if (property.name == "key") {
    for (expect("{"); !accept("}"); expect(";")) {
      Expr* value = expression();
      expect(":");
      table.keys.push_back({value, reference(), annotations()});
    }
  } else if (property.name == "actions") {
    for (expect("{"); !accept("}"); expect(";")) {
      Annotations notes = annotations();
      table.actions.push_back({action_reference(), std::move(notes)});
    }
  } else if (property.name == "entries") {
    for (expect("{"); !accept("}"); expect(";")) table.entries.push_back(table_entry());
  } else {
    property.value = expression();
    expect(";");
  }
  table.properties.push_back(property);
}

Expr* Parser::action_reference() {
  Expr* action = reference();
  Expr* call = node(Expr::Kind::call, action->at, {action});
  if (accept("(")) call->arguments = arguments();
  return measured(call);
}

Table::Entry Parser::table_entry() {
  accept("const");
  Table::Entry entry{here()};
  if (at("priority") && at("=", 1)) {
    next_ += 2;
    entry.priority = primary();
    expect(":");
  }
  entry.keys = keyset();
  expect(":");
  entry.action = {action_reference(), annotations()};
  return entry;
}

}  // namespace interlock::p4
