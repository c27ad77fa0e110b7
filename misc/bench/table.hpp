// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#ifndef OPENCV_SVMCV_BENCH_TABLE_HPP
#define OPENCV_SVMCV_BENCH_TABLE_HPP

#include "../../test/support/scores.hpp"

#include <ostream>

namespace svmcv_test {

//! As a number of decimals: three significant digits, never with an exponent.
const int THREE_DIGITS = -1;

//! A number as text. NaN gives none.
inline std::string figure(double value, int decimals = THREE_DIGITS)
{
    const bool whole = !std::isfinite(value) || value == std::floor(value);
    if (decimals == THREE_DIGITS)
        decimals = whole ? 0 : std::max(0, 2 - cvFloor(std::log10(std::abs(value))));
    return std::isnan(value) ? "" : format("%.*f", decimals, value);
}

//! A label, or a statistic that is reduced over the samples of its row.
struct Cell
{
    using Values = std::vector<double>;

    Cell(const std::string& text = "") : label(text) {}
    Cell(const char* text) : label(text) {}
    template <typename Number, typename = decltype(Number() / 2)>
    Cell(Number value) : label(figure(static_cast<double>(value)))
    {
    }

    std::string text() const { return values.empty() ? label : print(values); }

    std::string label;
    Values values; //!< Empty for a label, and for a statistic without a sample.
    std::function<double(double, double)> reduce = std::plus<double>();
    std::function<std::string(const Values&)> print;
};

//! One sample of a statistic that is printed from the sums of its values.
inline Cell statistic(const Cell::Values& values,
                      std::function<std::string(const Cell::Values&)> print)
{
    Cell cell;
    cell.values = values;
    cell.print = std::move(print);
    return cell;
}

inline Cell reduced(double value, int decimals, const std::function<double(double, double)>& reduce)
{
    Cell cell = statistic({value}, [=](const Cell::Values& v) { return figure(v[0], decimals); });
    cell.reduce = reduce;
    return cell;
}

//! Of their sums.
inline Cell ratio(double part, double whole, int decimals = THREE_DIGITS)
{
    return statistic({part, whole},
                     [=](const Cell::Values& v) { return figure(share(v[0], v[1]), decimals); });
}

inline Cell total(double value)
{
    return reduced(value, THREE_DIGITS, std::plus<double>());
}

inline Cell average(double value, int decimals = THREE_DIGITS)
{
    return ratio(value, 1, decimals);
}

inline Cell minimum(double value, int decimals = THREE_DIGITS)
{
    return reduced(value, decimals, [](double a, double b) { return std::min(a, b); });
}

inline Cell maximum(double value, int decimals = THREE_DIGITS)
{
    return reduced(value, decimals, [](double a, double b) { return std::max(a, b); });
}

//! The mean of a share, in percent.
inline Cell percent(double share, int decimals = 1)
{
    return average(100 * share, decimals);
}

//! Their sums, as "3 of 4".
inline Cell countOf(double part, double whole)
{
    return statistic({part, whole},
                     [](const Cell::Values& v) { return format("%g of %g", v[0], v[1]); });
}

//! Leaves the sample out unless the condition holds.
inline Cell onlyIf(bool condition, const Cell& sample)
{
    return condition ? sample : Cell();
}

using Row = std::vector<Cell>;

inline Row joined(Row left, const Row& right)
{
    left.insert(left.end(), right.begin(), right.end());
    return left;
}

//! Names come from the user's files, so their markup must stay text.
inline std::string escaped(const std::string& text, const std::string& special, char escape)
{
    std::string result;
    for (char letter : text)
    {
        if (special.find(letter) != std::string::npos)
            result += escape;
        result += letter;
    }
    return result;
}

struct Table
{
    //! @param fileName That of its CSV file.
    Table(const std::string& fileName, const std::string& heading, const Row& columns)
        : name(fileName), title(heading), rows(1, columns)
    {
    }

    //! Accumulates the statistics in the row that has the same labels, or else starts a row.
    void add(Row row)
    {
        row.resize(rows[0].size());
        const auto same = std::find_if(rows.begin() + 1, rows.end(), [&](const Row& other) {
            return std::equal(row.begin(), row.end(), other.begin(),
                              [](const Cell& a, const Cell& b) { return a.label == b.label; });
        });
        if (same == rows.end())
            return rows.push_back(row);
        for (size_t i = 0; i < row.size(); ++i)
        {
            Cell& cell = (*same)[i];
            if (cell.values.empty())
                cell = row[i];
            else
                std::transform(row[i].values.begin(), row[i].values.end(), cell.values.begin(),
                               cell.values.begin(), cell.reduce);
        }
    }

    void printMarkdown(std::ostream& out) const
    {
        out << "\n### " << title << "\n\n";
        for (const Row& row : rows)
        {
            for (const Cell& cell : row)
                out << "| " << escaped(cell.text(), "\\|<*`[", '\\') << ' ';
            out << "|\n";
            for (size_t i = 0; &row == &rows.front() && i < row.size(); ++i)
                out << (i + 1 < row.size() ? "|---" : "|---|\n");
        }
        out.flush();
    }

    std::string csv() const
    {
        std::string file;
        for (const Row& row : rows)
            for (const Cell& cell : row)
            {
                const std::string text = cell.text();
                const bool formula = text.find_first_of("=+-@\t\r") == 0 &&
                                     text.find_first_not_of("-.0123456789") != std::string::npos;
                file += (formula ? "\"'" : "\"") + escaped(text, "\"", '"') + '"';
                file += &cell == &row.back() ? '\n' : ',';
            }
        return file;
    }

    std::string name, title;
    std::vector<Row> rows; //!< The first names the columns.
};

} // namespace svmcv_test

#endif
