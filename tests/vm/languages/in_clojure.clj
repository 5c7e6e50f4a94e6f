;; What Clojure's compiler makes of locks, loops, case, protocols and lazy sequences.
(ns in-clojure
  (:require [clojure.data :as data]
            [clojure.set :as set]
            [clojure.zip :as zip]))

(defprotocol Sized
  (size [this]))

(deftype Box [^long n]
  Sized
  (size [_] (* 2 n)))

(def lock (Object.))

(defn locked [^long n]
  (locking lock
    (loop [i 0, total 0]
      (if (< i 3)
        (recur (inc i) (+ total (quot 12 (- n i 5))))
        total))))

(defn guarded [n]
  (+ 1 (try (locked n)
            (catch ArithmeticException _ -1)
            (finally (size (Box. n))))))

(defn classify [n]
  (case (int n) (0 1) :small 7 :lucky :other))

(defn leaves [tree]
  (->> (iterate zip/next (zip/vector-zip tree))
       (take-while (complement zip/end?))
       (remove zip/branch?)
       (mapv zip/node)))

(defn round []
  (+ (reduce + (for [n (range 10) :when (not= n 2)] (guarded n)))
     (count (data/diff {:a (leaves [1 [2 [3]] 4]) :b #{1 2}} {:a [1 2 5] :b #{2}}))
     (count (set/union #{:none} (set (map classify (range 10)))))))

(defn -main [rounds]
  (println (reduce + (repeatedly (Long/parseLong rounds) round))))
