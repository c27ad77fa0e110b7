// This file is part of OpenCV project.
// It is subject to the license terms in the LICENSE file found in the top-level directory
// of this distribution and at http://opencv.org/license.html.

#include "bench.hpp"

#include "../../test/support/generated.hpp"

namespace svmcv_test {
namespace {

Table standardTable(const Bench& bench)
{
    const std::vector<std::pair<int, double>> countsAndRightShares = {
        {12, 0.8},   {20, 0.8},   {50, 0.5},    {150, 0.2},   {2000, 0.9},
        {2000, 0.5}, {2000, 0.1}, {2000, 0.05}, {2000, 0.02}, {20000, 0.02}};
    const std::vector<Contestant> entrants = {contestantNamed("sheets-points")};
    Table table{"generated",
                format("Generated scenes, from points alone, over %d seeds", SEEDS),
                {{"matches", "right, %", "F1", "worst seed", "ms"}}};
    for (const auto& row : countsAndRightShares)
    {
        std::vector<double> f1, ms;
        for (int seed = 0; seed < SEEDS; ++seed)
        {
            const Scene scene = standardScene(seed, row.first, row.second);
            const Result result = bench.race(entrants, scene)[0];
            f1.push_back(scoreOf(scene, result.labels).f1());
            ms.push_back(result.ms);
        }
        table.rows.push_back({std::to_string(row.first), percent(row.second, 0),
                              percent(meanOf(f1)), percent(*std::min_element(f1.begin(), f1.end())),
                              figure(meanOf(ms))});
    }
    return table;
}

Table randomTable()
{
    const int sets = 1000;
    Table table{"random",
                format("Of %d random sets of 10 to 3,000 matches, those with any kept", sets),
                {{"method", "even", "clumped"}}};
    for (const char* name : {"sheets", "sheets-points"})
    {
        const Contestant contestant = contestantNamed(name);
        table.rows.push_back({name});
        for (bool clumped : {false, true})
        {
            int fooled = 0;
            for (int seed = 0; seed < sets; ++seed)
                fooled += countKept(contestant.labelsFor(randomSet(seed, clumped))) > 0;
            table.rows.back().push_back(std::to_string(fooled));
        }
    }
    return table;
}

Table moversTable(const Bench& bench)
{
    const std::vector<Contestant> entrants = {contestantNamed("sheets-points")};
    Table table{"movers",
                "Objects that each move their own way, among 30% of wrong matches",
                {{"objects", "matches each", "sheets", "F1", "ms"}}};
    for (const int each : {10, 30})
        for (const int objects : {30, 300, 1000, 3000})
        {
            const Scene scene = moversScene(objects, objects, each, 0.3);
            const Result result = bench.race(entrants, scene)[0];
            table.rows.push_back(
                {std::to_string(objects), std::to_string(each),
                 std::to_string(*std::max_element(result.labels.begin(), result.labels.end())),
                 percent(scoreOf(scene, result.labels).f1()), figure(result.ms)});
        }
    return table;
}

void run(Bench& bench)
{
    bench.report(standardTable(bench));
    bench.report(moversTable(bench));
    bench.report(randomTable());
}

const bool registered =
    addSection("generated", "Few matches, few right, many objects, and random sets", run);

} // namespace
} // namespace svmcv_test
