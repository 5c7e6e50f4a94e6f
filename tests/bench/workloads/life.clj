(ns life
  "Conway's game of life, on persistent collections and lazy sequences.")

(defn- neighbours [[x y]]
  (for [dx [-1 0 1] dy [-1 0 1] :when (not= 0 dx dy)]
    [(+ x dx) (+ y dy)]))

(defn- step [cells]
  (set (for [[cell n] (frequencies (mapcat neighbours cells))
             :when (or (= n 3) (and (= n 2) (cells cell)))]
         cell)))

(defn play [generations]
  (let [r-pentomino #{[1 0] [2 0] [0 1] [1 1] [1 2]}]
    (hash (sort (nth (iterate step r-pentomino) generations)))))
