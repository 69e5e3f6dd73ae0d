// Functions, methods and special methods, in nanobind's fastest form.
//
// Parameters have names only where a case passes keywords, since names select a slower
// dispatcher. No method takes a lock, so without the GIL this is less safe than its Rust twins.

#include <nanobind/make_iterator.h>
#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>
#include <tuple>

namespace nb = nanobind;
using namespace nb::literals;

struct Point {
    int64_t x, y;
};

struct Stack {
    std::vector<int64_t> items;
    int64_t limit = 0;

    explicit Stack(std::vector<int64_t> items) : items(std::move(items)) {}
};

static void add_functions(nb::module_ &m) {
    m.def("nothing", [] {});
    m.def("add", [](int64_t a, int64_t b) { return a + b; });
    m.def("closure", [](int64_t a, int64_t b) { return a + b; });
    m.def("scale", [](int64_t x, int64_t by, int64_t plus) { return x * by + plus; },
          "x"_a, "by"_a = 1, "plus"_a = 0);
    m.def("measure", [](std::string_view text, double factor) { return text.size() * factor; });
    m.def("count_args", [](nb::args args) { return args.size(); });
    m.def("count_kwargs", [](nb::kwargs kwargs) { return kwargs.size(); });
    m.def("with_options", [](int64_t x, nb::kwargs) { return x; });
    m.def("look_up", [](const char *key) -> int64_t { throw nb::key_error(key); });
    m.def("apply", [](nb::handle function, int64_t x) { return nb::cast<int64_t>(function(x)); });

    // The keys are made once, as with PyO3's `intern!`.
    auto key = [](const char *text) { return nb::handle(PyUnicode_InternFromString(text)); };
    m.def("record", [id = key("id"), score = key("score"), active = key("active")](int64_t number) {
        nb::dict dict;
        dict[id] = number;
        dict[score] = 0.5;
        dict[active] = true;
        return dict;
    });
}

static void add_point(nb::module_ &m) {
    using P = const Point &;
    nb::class_<Point>(m, "Point", nb::is_final(), nb::pooled())
        .def(nb::init<int64_t, int64_t>())
        .def_static("area", [](int64_t width, int64_t height) { return width * height; })
        .def("dot", [](P a, P b) { return a.x * b.x + a.y * b.y; })
        .def_ro("x", &Point::x)
        .def("__eq__", [](P a, P b) { return a.x == b.x && a.y == b.y; }, nb::is_operator())
        .def("__lt__", [](P a, P b) { return std::tie(a.x, a.y) < std::tie(b.x, b.y); }, nb::is_operator())
        .def("__hash__", [](P a) { return a.x * 31 + a.y; })
        .def("__add__", [](P a, P b) { return Point{a.x + b.x, a.y + b.y}; }, nb::is_operator())
        .def("__call__", [](P a, int64_t t) { return a.x * t + a.y; })
        .def("__repr__", [](P a) { return "Point(" + std::to_string(a.x) + ", " + std::to_string(a.y) + ")"; });
}

static void add_stack(nb::module_ &m) {
    using S = const Stack &;
    nb::class_<Stack>(m, "Stack", nb::is_final())
        .def(nb::init<std::vector<int64_t>>())
        .def("raise_limit", [](Stack &s, int64_t to) { return s.limit = std::max(s.limit, to); })
        .def_rw("limit", &Stack::limit)
        .def("__len__", [](S s) { return s.items.size(); })
        .def("__bool__", [](S s) { return !s.items.empty(); })
        .def("__getitem__", [](S s, size_t index) { return s.items.at(index); })
        .def("__setitem__", [](Stack &s, size_t index, int64_t value) { s.items.at(index) = value; })
        .def("__contains__", [](S s, int64_t value) {
            return std::find(s.items.begin(), s.items.end(), value) != s.items.end();
        })
        .def("__iter__", [](S s) {
            return nb::make_iterator(nb::type<Stack>(), "Items", s.items.begin(), s.items.end());
        }, nb::keep_alive<0, 1>());
}

NB_MODULE(subject, m) {
    add_functions(m);
    add_point(m);
    add_stack(m);
}
