package dev.millrace.tables;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.IntFunction;

/** Sorts events or rows into groups, with one look-up for each class of them and not one for each. */
public final class Groups {
    private Groups() {}

    /**
     * Returns the indexes in each group, in order. The groups come in the order of their first indexes.
     *
     * @param classes a number for each index, counted from 0 without gaps. Several classes may belong to one group.
     * @param keyOf gives the group of an index, and is asked for the first one of each class
     */
    public static <K> Map<K, int[]> of(int[] classes, IntFunction<K> keyOf) {
        Map<K, Integer> numbers = new LinkedHashMap<>();
        int[] groupOfClass = new int[classes.length];
        Arrays.fill(groupOfClass, -1);
        int[] sizes = new int[classes.length];
        for (int index = 0; index < classes.length; index++) {
            if (groupOfClass[classes[index]] < 0) {
                groupOfClass[classes[index]] = numbers.computeIfAbsent(keyOf.apply(index), key -> numbers.size());
            }
            sizes[groupOfClass[classes[index]]]++;
        }
        int[][] members = new int[numbers.size()][];
        Arrays.setAll(members, group -> new int[sizes[group]]);
        for (int index = classes.length - 1; index >= 0; index--) {
            int group = groupOfClass[classes[index]];
            members[group][--sizes[group]] = index;
        }
        Map<K, int[]> groups = new LinkedHashMap<>();
        numbers.forEach((key, group) -> groups.put(key, members[group]));
        return groups;
    }
}
