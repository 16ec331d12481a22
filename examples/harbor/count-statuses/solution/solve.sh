#!/bin/bash
cut -d ' ' -f 3 /app/requests.txt | sort | uniq -c | while read -r count code; do
  echo "$code $count"
done >/app/counts.txt
