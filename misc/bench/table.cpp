// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "table.hpp"

#include "opencv2/core.hpp"

#include <cmath>
#include <sstream>

namespace svmcv_test {
namespace {

//! Names come from the user's files, so their markup must stay text.
std::string escaped(const std::string& text, const std::string& special, char escape)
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

} // namespace

void Table::printMarkdown(std::ostream& out) const
{
    out << "\n### " << title << "\n\n";
    for (const Cells& row : rows)
    {
        for (const std::string& cell : row)
            out << "| " << escaped(cell, "\\|<*`[", '\\') << ' ';
        out << "|\n";
        if (&row != &rows.front())
            continue;
        for (size_t i = 0; i < row.size(); ++i)
            out << "|---";
        out << "|\n";
    }
    out.flush();
}

void Table::printCsv(std::ostream& out) const
{
    for (const Cells& row : rows)
        for (const std::string& cell : row)
        {
            const bool formula = cell.find_first_of("=+-@\t\r") == 0 &&
                                 cell.find_first_not_of("-.0123456789") != std::string::npos;
            out << (formula ? "\"'" : "\"") << escaped(cell, "\"", '"') << '"'
                << (&cell == &row.back() ? '\n' : ',');
        }
}

Cells splitAt(char separator, const std::string& text)
{
    Cells parts;
    std::istringstream stream(text);
    for (std::string part; std::getline(stream, part, separator);)
        parts.push_back(part);
    return parts;
}

std::string percent(double share, int decimals)
{
    return cv::format("%.*f", decimals, 100 * share);
}

std::string figure(double value)
{
    const bool whole = !std::isfinite(value) || value == std::floor(value);
    const int decimals = whole ? 0 : 2 - cvFloor(std::log10(std::abs(value)));
    return cv::format("%.*f", std::max(decimals, 0), value);
}

} // namespace svmcv_test
